"""Amounts in several parts, which add up in the first one's unit: 5 ft 2 in, 2 million 400."""

import re

from numeracy_jax.numerals.currencies import is_currency
from numeracy_jax.numerals.languages.language import Language
from numeracy_jax.quantities.draft import Draft, Form, exact, gap_between, plain
from numeracy_jax.quantities.sizes import ratio

# What a part without a unit is in: 5 ft 2, 15 dollars 50.
_IMPLIED = {"foot": "inch", "stone": "pound", "degree": "arcminute", "arcminute": "arcsecond"}
_IMPLIED_MARK = re.compile(r""" ?(?:in\b|''|["”″'’′])""")
_ENDS_PHRASE = re.compile(r"[.,;:!?)](?!\d)|\s*\Z| (?:tall|and)\b")
_PRIMES = {"foot": "arcminute", "inch": "arcsecond"}  # what ′ and ″ are after degrees


def join_compound(text: str, first: Draft, second: Draft, language: Language) -> bool:
    gap = gap_between(text, first, second)
    if gap not in ("", ",", "-") and gap.lstrip(", ") not in language.and_words:
        return False
    if first.high is not None or first.form is Form.ORDINAL or exact(second.value) <= 0:
        return False
    return (
        _join_scales(first, second, gap)
        or _join_part(first, second, gap)
        or _join_units(text, first, second, gap)
    )


def _add(first: Draft, second: Draft, amount: object) -> bool:
    total = abs(exact(first.value)) + amount  # type: ignore[operator]
    first.value, first.end = plain(-total if exact(first.value) < 0 else total), second.end
    return True


def _join_scales(first: Draft, second: Draft, gap: str) -> bool:
    """2 million 400 thousand."""
    is_open = first.unit is None or first.has_currency_before
    if gap or not is_open or second.has_currency_before or second.form is not Form.CARDINAL:
        return False
    if not 1 < second.scale < first.scale or exact(second.value) >= first.scale:
        return False
    first.scale, first.unit = second.scale, first.unit or second.unit
    return _add(first, second, exact(second.value))


def _join_part(first: Draft, second: Draft, gap: str) -> bool:
    """Three million and a half, two years and a half, 一吨半."""
    if second.form is not Form.FRACTION or second.scale > 1 or exact(second.value) >= 1:
        return False
    is_linked = gap not in ("", ",", "-") or second.start == first.end
    if not is_linked or (first.unit and second.unit) or not (first.unit or first.scale > 1):
        return False
    if first.unit == "percent":  # 40% and a third of the rest
        return False
    first.unit = first.unit or second.unit
    return _add(first, second, exact(second.value) * first.scale)


def _join_units(text: str, first: Draft, second: Draft, gap: str) -> bool:
    last, unit, end = first.last_unit, second.unit, second.end
    if not last or last != first.last_unit or first.scale > 1 or second.has_currency_before:
        return False
    if last in ("degree", "arcminute"):
        unit = _PRIMES.get(unit or "", unit)
    if unit is None:
        unit, end = _implied_unit(text, first, second, gap)
    step, whole = ratio(last, unit), ratio(first.unit, unit)
    if not step or not whole or step <= 1 or exact(second.value) >= step:
        return False
    is_metric = last.endswith(("meter", "gram", "ton"))
    is_whole = last != first.unit or isinstance(first.value, int)
    if not is_whole or (is_metric and gap) or (gap == "-" and last != "foot"):  # a list or a range
        return False
    first.last_unit, second.end = unit, end
    return _add(first, second, exact(second.value) / whole)


def _implied_unit(text: str, first: Draft, second: Draft, gap: str) -> tuple[str | None, int]:
    last = first.last_unit or ""
    if last in _IMPLIED and (mark := _IMPLIED_MARK.match(text, second.end)):
        return _IMPLIED[last], mark.end()
    if gap == "," or not _ENDS_PHRASE.match(text, second.end):
        return None, second.end
    if is_currency(last) and not first.has_currency_before and exact(second.value) >= 10:
        return f"centi{last}", second.end
    return (_IMPLIED.get(last) if last in ("foot", "stone") else None), second.end
