"""Lets a numeral's type decide what the letter after it means: 77K fans, 77K in a cryostat."""

import dataclasses
import re

from numeracy_jax.numerals.nouns import is_plural_at
from numeracy_jax.numerals.numeral import Numeral
from numeracy_jax.numerals.scales import LETTERS, multiply, rules_out_scale

LETTER_AFTER = re.compile(r"(?:[kKmMbB]|MM)(?![^\W\u3400-\u9fff]|[/^]|[-−]\d)")

_RACES_AND_SCREENS = {2, 4, 5, 8, 10}  # a 5K and a 4K are sizes, but no temperatures
_STRONGEST_SOLUTION = 20  # moles a litre


def settle(text: str, numeral: Numeral, number_type: str | None) -> Numeral:
    """`number_type` is one of the thirteen, whatever the scheme of `numeral.type`, or None."""
    letter = LETTER_AFTER.match(text, numeral.end)
    if not letter or numeral.value is None:
        return numeral
    if numeral.unit not in (None, letter[0]):  # $5M and 50K miles are plain
        return numeral
    if number_type in ("COUNT", "MONEY") and not rules_out_scale(text, numeral.end):
        scaled = multiply(numeral.value, LETTERS[letter[0].lower()])
        return dataclasses.replace(numeral, scaled=scaled, unit=None)
    if is_plural_at(text, letter.end()) and numeral.scaled:
        return numeral
    if number_type in ("NAME", "AGE"):  # 3M, 25M seeking advice
        return dataclasses.replace(numeral, scaled=None, unit=None)
    is_kelvin = letter[0] == "K" and numeral.value not in _RACES_AND_SCREENS
    is_molar = letter[0] == "M" and numeral.value <= _STRONGEST_SOLUTION
    if number_type == "SIZE" and (is_kelvin or is_molar):
        return dataclasses.replace(numeral, scaled=None, unit=letter[0])
    return numeral
