"""The bundled tagger's tokens: lower-case word pieces, and one token for each numeral.

Words are looked up in a cache, which is many times faster than tokenising each text afresh.
"""

import re
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Int
from tokenizers import models, normalizers

from numeracy_jax.numerals.numeral import Numeral

PAD, UNKNOWN, START, END, FOREIGN = range(5)
SPECIALS = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[FOREIGN]")
# A numeral that the vocabulary lacks becomes the token of its form and its count of digits.
FORMS = {"whole": "{:d}", "grouped": "{:,}", "decimal": "{:d}.5", "padded": "0{:d}"}
MOST_DIGITS = 7

# A numeral's mark is 1 plus the sum of those that hold for it. Other tokens have 0.
JOINS_LEFT, JOINS_RIGHT, HAS_UNIT = 1, 2, 4
MARKS = 8
REACH = 12  # tokens that the tagger reads on each side of a numeral

_FOREIGN_LETTERS = r"[^\W\d_\x00-\u03ff\u1e00-\u214f]+|[\u0370-\u03ff]{3,}"  # μ and Ω are units
_WORD_PARTS = re.compile(rf"({_FOREIGN_LETTERS})|([a-z0-9\xdf-\u02af]+|\S)")
_STRAIGHT = str.maketrans("‘’“”–−∼", "''\"\"--~")
_NEAR = 200  # characters: the model never looks further from a numeral
_CACHE_SIZE = 200_000
_YEARS = {range(1000, 2000): "1648", range(2000, 2100): "2013"}  # the vocabulary has only some


def form_token(form: str, digits: int) -> str:
    return f"[{form}{digits}]"


class Windows(NamedTuple):
    """The tokens around each numeral, which stands in the middle. Padding replaces other texts."""

    ids: Int[np.ndarray, "numerals width"]
    marks: Int[np.ndarray, "numerals width"]


class Stream(NamedTuple):
    """Texts end to end, each between a START and an END."""

    ids: Int[np.ndarray, " tokens"]
    marks: Int[np.ndarray, " tokens"]

    def windows(self, most: int = sys.maxsize) -> Iterator[Windows]:
        """Every numeral's window, `most` at a time."""
        rim = np.zeros(REACH, np.int32)
        numbered = np.cumsum(self.ids == START, dtype=np.int32)
        ids, marks, texts = (np.concatenate([rim, column, rim]) for column in (*self, numbered))
        reads = np.flatnonzero(marks)
        for first in range(0, len(reads), most):
            at = reads[first:][:most, None] + np.arange(-REACH, REACH + 1)
            is_own = texts[at] == texts[at[:, REACH, None]]
            yield Windows(ids[at] * is_own, marks[at] * is_own)


class Lexicon:
    def __init__(self, vocabulary: Sequence[str]):
        self.index = {token: index for index, token in enumerate(vocabulary)}
        self._words = _WordCache(self.index)

    def read(self, texts: Sequence[str], numerals: Sequence[Sequence[Numeral]]) -> Stream:
        """Texts without numerals are left out."""
        ids: list[int] = []
        reads, marks = [], []
        for text, found in zip(texts, numerals, strict=True):
            if not found:
                continue
            ids.append(START)
            done = 0
            for numeral in found:
                start, end = numeral.start, numeral.end
                self._add_words(text[done:start], ids)
                reads.append(len(ids))
                ids.append(self.index.get(numeral.text.lower()) or self._form(numeral))
                left, right = text[start - 1 : start].strip(), text[end : end + 1].strip()
                mark = JOINS_LEFT * bool(left) + JOINS_RIGHT * bool(right)
                marks.append(1 + mark + HAS_UNIT * bool(numeral.unit))
                done = end
            self._add_words(text[done:], ids)
            ids.append(END)
        stream = Stream(np.array(ids, np.int32), np.zeros(len(ids), np.int32))
        stream.marks[reads] = marks
        return stream

    def _add_words(self, gap: str, ids: list[int]) -> None:
        if len(gap) > 2 * _NEAR:
            gap = f"{gap[:_NEAR]} {gap[-_NEAR:]}"
        words = self._words
        for word in gap.lower().split():
            ids += words[word]

    def _form(self, numeral: Numeral) -> int:
        text, value = numeral.text, abs(numeral.value if numeral.value is not None else 10**9)
        digits = min(len(str(int(value))), MOST_DIGITS)
        if isinstance(value, float) or "." in text:
            form = "decimal"
        elif text[0] == "0":
            form = "padded"
        elif digits > 3 and not text.isdigit():
            form = "grouped"
        else:  # as for -5, ５ or twenty-five
            form = "whole"
            for token in (str(value), *(year for years, year in _YEARS.items() if value in years)):
                if token in self.index:
                    return self.index[token]
        return self.index[form_token(form, digits)]


class _WordCache(dict[str, tuple[int, ...]]):
    def __init__(self, index: dict[str, int]):
        self._index = index
        self._pieces = models.WordPiece(index, unk_token=SPECIALS[UNKNOWN])
        self._normalizer = normalizers.Sequence([normalizers.NFKD(), normalizers.StripAccents()])

    def __missing__(self, word: str) -> tuple[int, ...]:
        plain = word
        if not word.isascii():
            whole = word.encode(errors="replace").decode()  # without half a surrogate pair
            plain = self._normalizer.normalize_str(whole).translate(_STRAIGHT)
        ids: list[int] = []
        for foreign, part in _WORD_PARTS.findall(plain):
            if foreign or part in self._index:
                ids.append(FOREIGN if foreign else self._index[part])
            else:
                ids += [piece.id for piece in self._pieces.tokenize(part)]
        if len(self) >= _CACHE_SIZE:
            self.clear()
        self[word] = pieces = tuple(ids)
        return pieces
