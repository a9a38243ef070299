"""Cuts a stem or an article into terms, spelt so that a headline's match its article's."""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from numeracy_jax.data.cloze.questions import BLANK, valued_numerals, written_value
from numeracy_jax.numerals.numeral import Numeral

_DIGITS = dict(zip("一二兩两三四五六七八九", (1, 2, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
_DIGIT = f"[{''.join(_DIGITS)}]"
_ORDINALS = "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth"
_TERM = re.compile(
    rf"""(?P<blank> _{{3,}} ) | (?P<chinese> {_DIGIT}?十{_DIGIT}? | {_DIGIT} )
       | (?P<ordinal> (?ai:{_ORDINALS})\b ) | [A-Za-z]+ | [^\s()（）「」"“”] """,
    re.VERBOSE,
)
_STEM_LETTERS = 5  # so that "injured" matches "injuries"

# How headlines abbreviate. None is longer than what it replaces, so offsets can be kept.
_SHORTHAND = {
    r"第([1-4一二三四]|_{3,})季度?": r"Q\1",
    "首季度?": "Q一",
    "上半年": "H一",
    "下半年": "H二",
    "元月": "一月",
    "[個个]月": "月",
    "每股(?:[稅税][前後后])?(?:盈餘|淨利|純益|獲利|收益|賺)": "EPS",
    "％|(?i:per ?cent)": "%",
    r"(?i:\bthousand\b)": "k",
    r"(?i:\bmillion\b)": "m",
    r"(?i:\bbillion\b)": "b",
}


class Term(NamedTuple):
    """A Chinese character, the start of a word, a mark, a blank or a number."""

    word: str
    start: int
    end: int
    value: float | None = None
    numeral: Numeral | None = None  # the scanner reads neither 三 nor "third"


def split_terms(text: str) -> list[Term]:
    short = _abbreviate(text)
    terms: list[Term] = []
    done = 0
    for numeral in valued_numerals(text):
        value = written_value(numeral)
        terms += _between_numerals(short, done, numeral.start)
        terms.append(Term(repr(value), numeral.start, numeral.end, value, numeral))
        done = numeral.end
    return [*terms, *_between_numerals(short, done, len(text))]


def ordinal_suffix(value: float) -> str:
    suffixes = {1.0: "st", 2.0: "nd", 3.0: "rd"}
    return "th" if 10 < value % 100 < 14 else suffixes.get(value % 10, "th")


def _abbreviate(text: str) -> str:
    for long, short in _SHORTHAND.items():
        text = re.sub(long, functools.partial(_padded, short), text)
    return text


def _padded(short: str, found: re.Match[str]) -> str:
    return found.expand(short).ljust(len(found[0]))


def _between_numerals(text: str, start: int, end: int) -> Iterator[Term]:
    for found in _TERM.finditer(text, start, end):
        if found.lastgroup == "chinese":
            value = float(_chinese_value(found[0]))
            yield Term(repr(value), *found.span(), value)
        elif found.lastgroup == "ordinal":
            value = _ORDINALS.split("|").index(found[0].lower()) + 1.0
            yield Term(repr(value), *found.span(), value)
            yield Term(ordinal_suffix(value), *found.span())
        else:
            word = BLANK if found.lastgroup == "blank" else found[0].lower()[:_STEM_LETTERS]
            yield Term(word, *found.span())


def _chinese_value(written: str) -> int:
    tens, ten, ones = written.rpartition("十")
    return (10 * _DIGITS.get(tens, 1) if ten else 0) + _DIGITS.get(ones, 0)
