"""The separators whose meaning depends on the language or the words around: 94.000, 0,25, 1 234."""

import re

from numeracy_jax.numerals.currencies import is_currency, read_currency
from numeracy_jax.numerals.languages.language import Language
from numeracy_jax.numerals.scales import read_scale
from numeracy_jax.numerals.units.grammar import read_unit

Reading = tuple[int, str]  # where the number ends, and its form

_ONE_MARK = re.compile(r"(?!0)\d{1,3}([.,])\d{3}")
_COMMA_PAIR = re.compile(r"(?<!\d,)(\d++),(\d++)(?![.,]\d)")
_SPACED = re.compile(
    r"(?<!\d[ .,/])(?<![a-zA-Z])((?!0)\d{1,3})((?: \d{3}(?!\d)){1,9}+)(?:([.,])\d++)?(?! \d|[:/]\d)"
)
_IN_CODE = re.compile(r"(?<=\d[:-])")
_LOWER_WORD_BEFORE = re.compile(r"(?<![A-Za-z])[a-z]+ \Z")
_WORD_AFTER = re.compile(r" [a-z]{2}")
_LIST_BEFORE = re.compile(
    r"\b(?:rows?|pages?|lines?|rooms?|seats?|numbers?|call|dial|phone|tel|top|aged?)\W{1,2}\Z",
    re.IGNORECASE,
)


def read_by_context(text: str, start: int, end: int, language: Language) -> Reading | None:
    """Another reading of the number that English would take to be `text[start:end]`."""
    if mark := _ONE_MARK.fullmatch(text, start, end):
        if mark[1] in language.unsettled_marks:
            return end, "unsettled"
        if language.decimal_mark == "." == mark[1] and _is_round_price(text, mark, language):
            return end, "unsettled"
        return (end, "decimal_comma") if language.decimal_mark == "," else None
    pair = _COMMA_PAIR.match(text, start)
    if pair and _is_decimal_comma(text, pair, language):
        return pair.end(), "decimal_comma"
    spaced = _SPACED.match(text, start)
    if spaced and _is_one_number(text, spaced, language):
        return spaced.end(), "decimal_comma" if spaced[3] == "," else "decimal_point"
    return None


def _is_round_price(text: str, number: re.Match[str], language: Language) -> bool:
    """Nobody prices a thing at 94.000 euros and means 94."""
    if not number[0].endswith("00") or read_scale(text, number.end(), True, language)[0] > 1:
        return False
    unit = read_unit(text, number.end(), language)
    return bool(read_currency(text, number.start(), 0)[0] or (unit and is_currency(unit.name)))


def _is_decimal_comma(text: str, pair: re.Match[str], language: Language) -> bool:
    """In English a comma parts a list, unless a measure follows: "lanes 1,3" but "3,5 kg"."""
    if language.decimal_mark == "," or "," in language.unsettled_marks:
        return True
    whole, decimals = pair.groups()
    if whole == "0" and len(decimals) > 2 and not text.endswith(("(", "["), 0, pair.start()):
        return True
    is_short = whole == "0" or (len(whole) <= 3 and len(decimals) <= 2)
    return is_short and _is_measured(text, pair, language)


def _is_one_number(text: str, spaced: re.Match[str], language: Language) -> bool:
    first, groups, decimal_mark = spaced.groups()
    if " 0" in groups or language.decimal_mark == ",":  # 050 is no number by itself
        return True
    start = spaced.start()
    if _IN_CODE.match(text, start) or text[spaced.end() : spaced.end() + 1].isalpha():
        return False
    before = max(start - 16, 0), start
    if decimal_mark or read_currency(text, start, 0)[0]:
        return True
    if _LIST_BEFORE.search(text, *before):
        return False
    is_followed = bool(_WORD_AFTER.match(text, spaced.end()))
    if len(groups) > 4:  # 100 200 300 may be a row of a table
        return len(first) < 3 or is_followed
    if read_scale(text, spaced.end(), False, language)[0] > 1:
        return True
    # Not "2 750 ml bottles" or "on May 15 300 people".
    return len(first) > 1 and is_followed and bool(_LOWER_WORD_BEFORE.search(text, *before))


def _is_measured(text: str, number: re.Match[str], language: Language) -> bool:
    unit = read_unit(text, number.end(), language)
    if (unit and unit.is_sure) or read_currency(text, number.start(), 0)[0]:
        return True
    return read_scale(text, number.end(), False, language)[0] > 1
