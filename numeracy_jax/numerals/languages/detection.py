"""Tells a text's language by a vote of its words. English wins unless another clearly leads."""

import dataclasses
import functools
import itertools
import re

from numeracy_jax.numerals.languages.language import CODES, Language, fold, load_language
from numeracy_jax.numerals.languages.morphemes import split_number_word
from numeracy_jax.numerals.words import fold_bytes

_HAN = re.compile("[\u3400-\u9fff]")
_FOREIGN_LETTER = re.compile("[À-ÖØ-öø-ɏ\u3400-\u9fff]")
_LETTERS = re.compile(r"[^\W\d_]+'?")
_PRICE = re.compile(r"\(?-?[$£]\d")
_LONGEST_WORD = 80  # German writes a number below a million as one word
# Two votes that are for no language, and only count words.
_WORD, _ONLY_ENGLISH = "word", "only English"


def detect_language(text: str) -> Language:
    if _is_plainly_english(text):
        return load_language("en")
    text, han = _HAN.subn(" ", text)
    votes = list(itertools.chain.from_iterable(map(_votes, text.split())))
    words = votes.count(_WORD)
    if han > words:
        return load_language("zh")
    leader = max(_rivals(), key=votes.count)
    lead = votes.count(leader) - votes.count("en")
    # A whole word has two votes. One foreign word decides only a very short text.
    is_clear = lead >= 2 and (lead >= words or (lead >= 4 and 3 * lead >= words))
    if is_clear:
        return load_language(leader)
    is_suspect = lead > 0 and _ONLY_ENGLISH not in votes
    return _unsure(".") if is_suspect else load_language("en")


def without_language() -> Language:
    """For a text that has no words, where 1,500 and 1.500 may each be either number."""
    return _unsure(".,")


@functools.cache
def _unsure(marks: str) -> Language:
    return dataclasses.replace(load_language("en"), unsettled_marks=marks)


def _is_plainly_english(text: str) -> bool:
    """Spares most texts the vote. In a short text, a number that no table lists may decide."""
    if not text.isascii() and _FOREIGN_LETTER.search(text):
        return False
    words = fold_bytes(text).split()
    return len(words) > 4 and _foreign_words().isdisjoint(words)


@functools.cache
def _rivals() -> list[str]:
    """Of two that tie, the one with the fuller table wins."""
    codes = [code for code in CODES if code not in ("en", "zh")]
    return sorted(codes, key=lambda code: -len(load_language(code).cardinals))


@functools.cache
def _known_words() -> dict[str, list[str]]:
    """The languages that list each word."""
    known: dict[str, list[str]] = {}
    for code in ("en", *_rivals()):
        language = load_language(code)
        units = [unit for unit in (*language.units, *language.metric_units) if len(unit) > 3]
        plurals = (unit + ending for unit in units for ending in language.plural_endings)
        scales = language.short_scales if code != "en" else ()  # "mil" is Spanish first
        numbers = (*language.cardinals, *language.scales, *language.ordinals, *language.parts)
        for word in {*language.common, *units, *plurals, *scales, *numbers}:
            known.setdefault(word, []).append(code)
    return known


@functools.cache
def _foreign_words() -> frozenset[bytes]:
    known = _known_words().items()
    return frozenset(word.encode() for word, codes in known if "en" not in codes and len(word) > 1)


@functools.lru_cache(maxsize=1 << 16)
def _votes(token: str) -> tuple[str, ...]:
    if _PRICE.match(token):
        return ("en",)
    words = _LETTERS.findall(fold(token[:_LONGEST_WORD]))
    accented = [] if token.isascii() else _languages_of_letters(token)
    votes = [_WORD, *accented] if words else []
    for word in words:
        codes = _known_words().get(word) or _languages_of_compound(word)
        may_be_name = "en" not in codes and len(word) <= 3 and not token.islower()  # Los, De
        votes += [code for code in codes if code != "en" or not accented] * (2 - may_be_name)
        votes += [_ONLY_ENGLISH] * (codes == ["en"])
    return tuple(votes)


def _languages_of_letters(token: str) -> list[str]:
    return [code for code in _rivals() if not set(load_language(code).letters).isdisjoint(token)]


def _languages_of_compound(word: str) -> list[str]:
    if len(word) < len("einhalb"):
        return []
    return [code for code in _rivals() if split_number_word(word, load_language(code))]
