"""Cardinals, ordinals and fractions in words, for any language that has a table of them."""

import functools
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from numeracy_jax.numerals.languages.language import Language, fold
from numeracy_jax.numerals.languages.morphemes import AND, NumberWord, split_number_word
from numeracy_jax.numerals.units.grammar import read_unit
from numeracy_jax.quantities.draft import Draft, Form, exact, plain
from numeracy_jax.quantities.phrases import word_after, word_before

_WORD = re.compile(r"(?<!\w)[^\W\d_]{1,80}+(?!\w)")
_GAP = re.compile(r"[-‐‑]|\s{1,3}")
_DOZEN = 12
_LONGEST_NUMBER = 40  # words


class _Word(NamedTuple):
    start: int
    end: int
    text: str  # folded
    number: NumberWord  # without values, for a decimal point


class _Sum:
    """Adds up a number's morphemes, and refuses one that can't come next."""

    def __init__(self, language: Language):
        self._language = language
        self.terms: list[float] = []
        self.scale = 1  # the last morpheme, if that multiplied
        self._room = float("inf")  # the next term must be smaller
        self._is_linked = False

    def add(self, value: float, word: str) -> bool:
        if value == AND:
            self._is_linked = True
            follows_hundreds = self._language.links_hundreds and self._room >= 100
            is_inside_word = word not in self._language.and_words
            return bool(self.terms) and (
                is_inside_word or follows_hundreds or self._room in (10, 20)
            )
        is_linked, self._is_linked = self._is_linked, False
        if value in self._language.scales.values() and self._multiplies(value, word):
            return not is_linked and self._multiply(int(value))
        is_tens = 20 <= value < 100 and bool(self.terms) and self.terms[-1] < 10
        if self._language.ones_first and is_linked and is_tens:
            self.terms[-1] += value
            return True
        if value >= self._room or (self.terms and value == 0):
            return False
        self.terms.append(value)
        self.scale, self._room = 1, self._room_after(value, word)
        return True

    def _multiplies(self, value: float, word: str) -> bool:
        return value != _DOZEN or word in self._language.scales  # "twelve" doesn't

    def _multiply(self, scale: int) -> bool:
        smaller = [term for term in self.terms if term < scale or scale == _DOZEN]
        if self.terms and not smaller and scale >= self._room:
            return False
        self.terms[len(self.terms) - len(smaller) :] = [(sum(smaller) or 1) * scale]
        self.scale, self._room = scale, scale if scale > _DOZEN else 0
        return True

    def _room_after(self, value: float, word: str) -> float:
        if word in self._language.takes_teens:
            return 20 if value > 10 else 10
        if value >= 100:
            return 100
        return 10 if value >= 20 and value % 10 == 0 else 1


def find_spelled(text: str, language: Language) -> Iterator[Draft]:
    for run in _runs(text, language):
        at = 0
        while at < len(run):
            draft, taken = _read_number(text, run[at : at + _LONGEST_NUMBER], language)
            at += taken
            if draft:
                yield draft


def _runs(text: str, language: Language) -> Iterator[list[_Word]]:
    """Number words and their links, as long as only spaces and hyphens part them."""
    run: list[_Word] = []
    for match in _WORD.finditer(text):
        word, number = _look_up(match[0], language)
        if run and not (number and _GAP.fullmatch(text, run[-1].end, match.start())):
            yield run
            run = []
        if not number:
            continue
        start = match.start()
        if run and (pair := f"{run[-1].text} {word}") in language.cardinals:  # quatre-vingt
            start, word, number = run.pop().start, pair, NumberWord((language.cardinals[pair],))
        run.append(_Word(start, match.end(), word, number))
    if run:
        yield run


@functools.lru_cache(maxsize=1 << 16)
def _look_up(written: str, language: Language) -> tuple[str, NumberWord | None]:
    word = fold(written)
    if word in language.point_words:
        return word, NumberWord(())
    if word in language.and_words:
        return word, NumberWord((AND,))
    if language.code == "en" and word in language.articles:  # a third
        return word, NumberWord((1,))
    return word, split_number_word(word, language)


def _read_number(text: str, words: list[_Word], language: Language) -> tuple[Draft | None, int]:
    """The number that `words` start with, and how many of them it takes."""
    value, scale, count = _read_whole(words, language)
    if not count:
        return None, 1
    last = words[count - 1]
    if last.number.is_ordinal or last.number.is_part:
        return _read_ending(text, words[:count], value, language), count
    if fraction := _read_denominator(text, words, count, value, language):
        return fraction

    end, form = last.end, Form.CARDINAL
    if decimals := _read_decimals(words[count:], language):
        digits, more = decimals
        value, count = value + Fraction(f"0.{digits}"), count + more
        end = words[count - 1].end
    elif count == 1 and _is_vague(last.text, language):
        return None, 1
    return Draft(words[0].start, end, plain(value), form, scale=scale), count


def _read_whole(words: Sequence[_Word], language: Language) -> tuple[Fraction, int, int]:
    """The value, last scale and length of the longest whole number that `words` start with."""
    total, best = _Sum(language), (Fraction(0), 1, 0)
    for count, word in enumerate(words, start=1):
        number = word.number
        is_denominator = number.is_part and not number.is_ordinal
        if not number.values or (is_denominator and count > 1):
            break
        if number.values == (AND,) and _is_one_part(words[count : count + 2]):
            break  # vingt et un cinquième
        is_article = language.code == "en" and word.text in language.articles
        if (is_article and count > 1) or not all(total.add(v, word.text) for v in number.values):
            break
        if number.values != (AND,):
            best = sum(map(exact, total.terms), Fraction(0)), total.scale, count
        if number.is_ordinal or number.is_part:
            break
    return best


def _is_one_part(words: Sequence[_Word]) -> bool:
    return len(words) == 2 and words[0].number.values == (1,) and words[1].number.is_part


def _read_ending(
    text: str, words: list[_Word], value: Fraction, language: Language
) -> Draft | None:
    """A number whose last word is an ordinal or a part: "twenty-first", "a hundredth", "half"."""
    start, last = words[0].start, words[-1]
    if _is_one_part(words) and _reads_as_part(text, words[0], last, language):
        return Draft(start, last.end, plain(1 / value), Form.FRACTION)
    if last.number.is_ordinal:
        return Draft(start, last.end, plain(value), Form.ORDINAL, "ORDINAL")
    if value == 2 and _is_half(text, last, language):
        return Draft(start, last.end, 0.5, Form.FRACTION)
    return None


def _read_denominator(
    text: str, words: list[_Word], count: int, numerator: Fraction, language: Language
) -> tuple[Draft, int] | None:
    """The fraction whose numerator is the first `count` words."""
    rest = words[count:]
    ends = (at for at, word in enumerate(rest) if word.number.is_part or word.number.is_ordinal)
    length = next(ends, len(rest)) + 1
    if length > len(rest) or not rest[length - 1].number.is_part:
        return None
    last = rest[length - 1]
    as_cardinal = last._replace(number=NumberWord(last.number.values))
    denominator, _, taken = _read_whole([*rest[: length - 1], as_cardinal], language)
    if taken < length or denominator < 2:
        return None
    following, _ = word_after(text, last.end)
    if last.number.is_ordinal and numerator != 1 and following not in ("", *language.of_words):
        return None  # two third parties
    if not _reads_as_part(text, words[0], last, language):
        return None
    value = plain(numerator / denominator)
    return Draft(words[0].start, last.end, value, Form.FRACTION), count + length


def _reads_as_part(text: str, first: _Word, last: _Word, language: Language) -> bool:
    """False of "a third goal" and "the last three quarters"."""
    following, _ = word_after(text, last.end)
    before = word_before(text, first.start)
    if last.text.startswith("quarter") and text[first.end] != "-":
        is_measured = read_unit(text, last.end, language) is not None
        is_share = following in language.of_words or before in language.and_words
        is_share = is_share or (not following and first.text not in language.articles)
        return (is_measured or is_share) and before not in ("first", "last", "past", "next")
    if not last.number.is_ordinal or first.text not in language.articles:
        return True
    if not following or following in language.of_words or before in language.and_words:
        return True
    return following in language.common or read_unit(text, last.end, language) is not None


def _is_half(text: str, word: _Word, language: Language) -> bool:
    """False of "the second half", "half-time" and Spanish "en medio"."""
    before = word_before(text, word.start)
    if read_unit(text, word.end, language) or before in language.and_words:
        return True
    if word_after(text, word.end)[0] in language.scales:
        return True
    is_period = before in language.ordinals or before in ("the", "last", "latter", "other")
    is_compound = "-" in (text[word.start - 1 : word.start], text[word.end : word.end + 1])
    return word.text in language.halves and not is_period and not is_compound


def _read_decimals(words: list[_Word], language: Language) -> tuple[str, int] | None:
    """The digits after a spelled decimal point, and how many words they and the point take."""
    if not words or words[0].text not in language.point_words:
        return None
    digits, at = "", 1
    while (whole := _read_whole(words[at:], language))[2] and whole[0].denominator == 1:
        digits, at = digits + str(whole[0]), at + whole[2]
    is_fraction = any(word.number.is_part for word in words[1 : at + 1])  # con un cuarto
    return (digits, at) if digits and not is_fraction else None


def _is_vague(word: str, language: Language) -> bool:
    """True of a plural scale by itself: "Millionen", "milliers"."""
    singulars = (word.removesuffix(ending) for ending in language.plural_endings)
    return any(singular != word and singular in language.scales for singular in singulars)
