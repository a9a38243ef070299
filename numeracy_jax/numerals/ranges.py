"""The two ends of a range share what is written once: $3-5 million, 10 to 15 per cent."""

import dataclasses
import re

from numeracy_jax.numerals.numeral import Numeral
from numeracy_jax.numerals.scales import multiply

_LINK = re.compile(r" ?[-–] ?|[−~～－至到]|[- ](?:to|or|bis|à|(and))[- ]", re.IGNORECASE)
_BETWEEN = re.compile(r"between \W{0,2}\Z", re.IGNORECASE)
_YEAR = re.compile(r"1[5-9]\d\d|20\d\d")
# The number after one of these is a label, and no amount.
_LABEL = re.compile(
    r"(?:[a-z]|\b(?:phase|stage|step|round|series|season|week|day|year|quarter|tier|level|part"
    r"|chapter|section|version|model|no\.) )\Z",
    re.IGNORECASE,
)


def is_range(text: str, first: Numeral, second_start: int) -> bool:
    """Whether only a dash, "to" or the like parts the amount `first` from the number after it."""
    link = _LINK.fullmatch(text, first.end, second_start)
    if not link:
        return False
    before = max(first.start - 10, 0), first.start
    if not first.unit and _LABEL.search(text, *before):
        return False
    return not link[1] or bool(_BETWEEN.search(text, *before))


def shares_scale(first: int | float, second: int | float) -> bool:
    """True of "from 5 to 3 million", but not of "from 500 to 2 million"."""
    return first != second and first < 3 * abs(second)


def complete_first(first: Numeral, second: Numeral, scale: int) -> Numeral:
    """The first end of a range, with the scale and unit that follow the second."""
    if first.value is None or second.value is None:
        return first
    if _YEAR.fullmatch(first.text) and not _YEAR.fullmatch(second.text):
        return first  # from 9% in 2010 to 15%
    is_scaled = scale > 1 and shares_scale(first.value, second.value)
    scaled = multiply(first.value, scale) if is_scaled else None
    return dataclasses.replace(first, scaled=scaled, unit=first.unit or second.unit)
