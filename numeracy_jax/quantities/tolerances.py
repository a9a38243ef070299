"""A value with its tolerance: 37 ± 0.5 °C, (4.2 ± 0.1) × 10^5 km."""

import re

from numeracy_jax.numerals.languages.language import Language
from numeracy_jax.numerals.units.grammar import read_unit
from numeracy_jax.quantities.draft import Draft, exact, gap_between, plain
from numeracy_jax.quantities.sizes import ratio

_PLUS_OR_MINUS = re.compile(r"[(,]? ?(?:±|\+ ?/? ?[-−–]|\\pm|plus or minus|give or take)")
_TIMES = re.compile(r"\) ?(?:[x×*·]|\\times)")


def join_tolerance(text: str, first: Draft, second: Draft, language: Language) -> bool:
    gap = gap_between(text, first, second)
    if first.tolerance is not None:
        return bool(_TIMES.fullmatch(gap)) and _join_common_factor(text, first, second)
    if not _PLUS_OR_MINUS.fullmatch(gap):
        return False

    tolerance = abs(exact(second.value))
    if first.unit and second.unit == "percent" != first.unit:
        tolerance *= abs(exact(first.value)) / 100
    elif first.unit and second.unit and first.unit != second.unit:
        if not (size := ratio(first.unit, second.unit)):
            return False
        tolerance /= size
    if first.scale == 1 and second.scale > 1:  # 5 ± 1 million
        first.value, first.scale = plain(exact(first.value) * second.scale), second.scale
    first.tolerance, first.end = plain(tolerance), second.end
    first.share_unit(second)

    is_closed = text.startswith(")", first.end)
    if is_closed and gap.startswith("("):
        first.end += 1
    unit = read_unit(text, second.end + 1, language) if is_closed and not first.unit else None
    if unit and unit.is_sure:
        first.unit, first.end = unit.name, unit.end
        first.start -= text[first.start - 1 : first.start] == "(" and not gap.startswith("(")
    return True


def _join_common_factor(text: str, first: Draft, factor: Draft) -> bool:
    if text[first.start - 1 : first.start] != "(":
        return False
    first.value = plain(exact(first.value) * exact(factor.value))
    first.tolerance = plain(exact(first.tolerance) * exact(factor.value))
    first.start, first.end = first.start - 1, factor.end
    first.share_unit(factor)
    return True
