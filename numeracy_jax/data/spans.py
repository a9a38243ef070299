"""Finds where a label that came without offsets lies in its text."""

import re

from numeracy_jax.formats.row import Row
from numeracy_jax.numerals.scanner import find_numerals

_REACH = 60  # characters on each side, which hold the longest number words


def locate(row: Row, part: str, text: str, what: str, whole: str, offsets: str) -> int:
    """The start of the one place where `part` stands by itself, unlike the 12 of 2012.

    `what`, `whole` and `offsets` name the part, the text and the missing fields in errors.
    """
    starts = [found.start() for found in re.finditer(f"(?={re.escape(part)})", text)]
    if not starts:
        raise row.error(f"{what} {part!r} isn't in {whole}")
    alone = [start for start in starts if not _cuts(text, start, start + len(part))]
    if not alone:
        around = text[max(0, starts[0] - 10) : starts[0] + len(part) + 10]
        raise row.error(
            f"{what} {part!r} is only part of a longer number or word, in {around!r}:"
            f" correct it, or give {offsets}"
        )
    if len(alone) > 1:
        raise row.error(f"{what} {part!r} occurs {len(alone)} times: give {offsets}")
    return alone[0]


def _cuts_digits(text: str, at: int) -> bool:
    """Whether a number such as 1,817.5 runs through this offset."""
    before, after = text[max(0, at - 2) : at], text[at : at + 2]
    return bool(re.search(r"\d[.,]?\0\d|\d\0[.,]\d", f"{before}\0{after}"))


def _cuts(text: str, start: int, end: int) -> bool:
    return any(
        _cuts_digits(text, at) or _cuts_word(text, at) or _cuts_number_words(text, at)
        for at in (start, end)
    )


def _cuts_word(text: str, at: int) -> bool:
    """Scripts without letter case, such as Chinese, may have no spaces either."""
    pair = text[max(0, at - 1) : at + 1]
    are_letters = all(letter.isupper() or letter.islower() for letter in pair)
    return len(pair) == 2 and (are_letters or pair.isnumeric())


def _cuts_number_words(text: str, at: int) -> bool:
    """As the five of twenty-five does."""
    start = max(0, at - _REACH)
    return any(
        numeral.start < at - start < numeral.end and numeral.text[0].isalpha()
        for numeral in find_numerals(text[start : at + _REACH])
    )
