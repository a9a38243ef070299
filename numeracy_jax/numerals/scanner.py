"""Every numeral in a text, with its value, scale and unit."""

import re

from numeracy_jax.errors import NumeracyError
from numeracy_jax.numerals.currencies import read_currency
from numeracy_jax.numerals.digits import find_digit_spans
from numeracy_jax.numerals.numeral import Numeral
from numeracy_jax.numerals.ranges import complete_first, is_range
from numeracy_jax.numerals.scales import multiply, read_scale
from numeracy_jax.numerals.signs import find_minus
from numeracy_jax.numerals.units import read_unit
from numeracy_jax.numerals.words import find_word_spans

# PS4 and A6M take no unit and no scale, but 2x4 and RM5 million do.
_IN_NAME = re.compile(r"(?<=[a-zA-Z])(?<!\d[a-z])(?![\d.,]{1,9}+ ?(?:[mb]illion|[mb]n))")


def find_numerals(text: str) -> list[Numeral]:
    """The numerals of `text`, in order and never overlapping, without types."""
    if not isinstance(text, str):
        raise NumeracyError(f"find_numerals takes one string, not a {type(text).__name__}")
    spans = find_digit_spans(text)
    if word_spans := find_word_spans(text):
        spans = sorted(spans + word_spans)

    numerals: list[Numeral] = []
    taken = 0  # the text before this belongs to earlier numerals, their scales or their units
    for start, end, value in spans:
        if start < taken:
            continue
        currency, front = read_currency(text, start, taken)
        minus = find_minus(text, start, end, taken)
        if minus is None and currency:
            minus = find_minus(text, front, end, taken)  # -$5
        if minus is not None:
            start, front, value = minus, min(minus, front), value and -value

        if not currency and _IN_NAME.match(text, start):
            numerals.append(Numeral(text[start:end], start, end, value))
            taken = end
            continue

        first = numerals[-1] if numerals and is_range(text, numerals[-1], front) else None
        scale, scale_end = read_scale(text, end, bool(currency or (first and first.unit)))
        unit, taken = read_unit(text, scale_end)
        if first and not unit and (scale > 1 or front == first.end + 1):
            unit = first.unit  # $3-5 and $3 to 5 million, but not $50 to 100 people

        scaled = multiply(value, scale) if scale > 1 else None
        numeral = Numeral(text[start:end], start, end, value, scaled, currency or unit)
        if first:
            numerals[-1] = complete_first(first, numeral, scale)
        numerals.append(numeral)
    return numerals
