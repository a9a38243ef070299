"""Joins the pieces of one number: 1/2, 4 5/8, 2^10, "1 over 3", "nineteen eighty-four"."""

import math
import re

from numeracy_jax.numerals.languages.language import Language
from numeracy_jax.numerals.units.grammar import read_unit
from numeracy_jax.quantities.draft import Draft, Form, exact, gap_between, join_neighbours, plain
from numeracy_jax.quantities.phrases import word_after, word_before

_POWER = re.compile(r"\^(?P<signs>[-+−]{0,2})")
_SLASH_BEFORE = re.compile(r"(?<=\d/)")
_SLASH_AFTER = re.compile(r"/\d")
_NO_SHARE = ("DATE", "YEAR", "NAME", "TIME", "DURATION")  # 9/11, 24/7
_FIRST_CENTURY, _LAST_CENTURY = 11, 20  # of the years that are spoken in pairs


def join_arithmetic(text: str, drafts: list[Draft], language: Language) -> list[Draft]:
    drafts = join_neighbours(text, drafts, language, _join_power, _join_fraction, _join_year)
    return join_neighbours(text, drafts, language, _join_mixed_number, _join_product)


def _widen(first: Draft, second: Draft, value: float | None, form: Form) -> bool:
    first.end, first.value, first.form, first.numeral = second.end, value, form, None
    return True


def _join_power(text: str, base: Draft, exponent: Draft, language: Language) -> bool:
    power = _POWER.fullmatch(text, base.end, exponent.start)
    if not power or base.value is None or not isinstance(exponent.value, int):
        return False
    times = exponent.value * (-1) ** len(power["signs"].replace("+", ""))
    if not base.value or abs(times) > 1000:
        return _widen(base, exponent, None, Form.CARDINAL)
    size = exact(abs(base.value)) ** times * int(math.copysign(1, base.value))
    return _widen(base, exponent, plain(size), Form.CARDINAL)


def _join_fraction(text: str, top: Draft, bottom: Draft, language: Language) -> bool:
    if not isinstance(top.value, int) or not isinstance(bottom.value, int) or bottom.value <= 0:
        return False
    gap = gap_between(text, top, bottom)
    if gap in ("/", "⁄", "∕"):
        is_fraction = _is_slashed_fraction(text, top, bottom, language)
    else:  # "1 over 3", but not "$5 over 3 years"
        is_last = not word_after(text, bottom.end)[0]
        is_fraction = gap in language.over_words and is_last and not _has_unit(top)
    return is_fraction and _widen(
        top, bottom, plain(exact(top.value) / bottom.value), Form.FRACTION
    )


def _has_unit(draft: Draft) -> bool:
    return bool(draft.numeral and draft.numeral.unit)


def _is_slashed_fraction(text: str, top: Draft, bottom: Draft, language: Language) -> bool:
    if _SLASH_BEFORE.match(text, top.start) or _SLASH_AFTER.match(text, bottom.end):
        return False
    if text[bottom.start] == "0" or text[top.start - 1 : top.start].isalpha() or _has_unit(top):
        return False
    numerator, denominator = abs(exact(top.value)), exact(bottom.value)
    if numerator >= denominator:  # 24/7 and 120/80 are pairs
        return denominator <= 4 and numerator < 10 and top.type in (None, "OTHER")
    unit = read_unit(text, bottom.end, language)
    if (unit and unit.is_sure) or word_after(text, bottom.end)[0] in language.of_words:
        return denominator <= 100 or numerator == 1
    return top.type not in _NO_SHARE


def _join_year(text: str, century: Draft, rest: Draft, language: Language) -> bool:
    if not isinstance(century.value, int) or not isinstance(rest.value, int):
        return False
    is_spelled = text[century.start].isalpha() and text[rest.start].isalpha()
    if not is_spelled or not _FIRST_CENTURY <= century.value <= _LAST_CENTURY:
        return False
    gap = gap_between(text, century, rest).strip("-")
    is_pair = rest.value < 10 if gap in ("oh", "o") else not gap and 10 <= rest.value < 100
    if not is_pair or rest.form is not Form.CARDINAL or read_unit(text, rest.end, language):
        return False
    is_time = century.value <= 12 and word_before(text, century.start) != "in"  # eleven thirty
    if is_time:
        return False
    century.retype("YEAR")
    return _widen(century, rest, 100 * century.value + rest.value, Form.CARDINAL)


def _join_mixed_number(text: str, whole: Draft, part: Draft, language: Language) -> bool:
    if part.form is not Form.FRACTION or whole.form is not Form.CARDINAL:
        return False
    if whole.scale > 100 and language.code != "zh":  # the part is then one of the scale
        return False
    gap = gap_between(text, whole, part)
    is_spelled = gap in language.and_words and not text[part.start].isdigit()
    if language.code == "zh":
        is_spelled = gap in language.and_words
    are_digits = text[whole.end - 1].isdigit() and text[part.start].isdigit()
    is_slashed = gap in ("", "-") and are_digits and whole.type != "YEAR"
    if not isinstance(whole.value, int) or not (is_spelled or is_slashed):
        return False
    if not 0 < exact(part.value) < 1 or word_before(text, whole.start) in language.between_words:
        return False
    size = abs(whole.value) + exact(part.value)
    return _widen(whole, part, plain(-size if whole.value < 0 else size), Form.FRACTION)


def _join_product(text: str, factor: Draft, power: Draft, language: Language) -> bool:
    """8x2^10. The scanner has read the powers of ten."""
    if gap_between(text, factor, power) not in ("x", "×", "*"):
        return False
    if "^" not in text[power.start : power.end]:
        return False
    return _widen(factor, power, plain(exact(factor.value) * exact(power.value)), Form.CARDINAL)
