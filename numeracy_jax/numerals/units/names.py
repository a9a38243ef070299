"""Every name that a language has for a unit or a currency: its table's, and CLDR's."""

import functools

from numeracy_jax.numerals.currencies import CODES
from numeracy_jax.numerals.languages.language import Language, fold
from numeracy_jax.numerals.units.symbols import PREFIX_WORDS

# CLDR's name for these is Pint's, with hyphens.
_SAME_IN_CLDR = """
    length-kilometer length-meter length-decimeter length-centimeter length-millimeter
    length-micrometer length-nanometer length-mile length-yard length-foot length-inch
    length-nautical-mile length-light-year area-hectare area-acre volume-liter volume-milliliter
    volume-gallon volume-pint volume-cup volume-tablespoon volume-teaspoon mass-kilogram mass-gram
    mass-milligram mass-microgram mass-pound mass-ounce mass-carat duration-century duration-decade
    duration-year duration-month duration-week duration-day duration-hour duration-minute
    duration-second duration-millisecond digital-bit digital-byte digital-kilobit digital-kilobyte
    digital-megabit digital-megabyte digital-gigabit digital-gigabyte digital-terabyte
    electric-ampere electric-milliampere electric-ohm electric-volt energy-calorie
    energy-kilocalorie energy-joule energy-kilojoule energy-kilowatt-hour frequency-hertz
    frequency-kilohertz frequency-megahertz frequency-gigahertz power-watt power-kilowatt
    power-megawatt power-gigawatt power-horsepower pressure-bar pressure-hectopascal speed-knot
    temperature-kelvin angle-radian angle-degree force-newton graphics-pixel
"""
_CLDR_UNITS = {key: key.partition("-")[2].replace("-", "_") for key in _SAME_IN_CLDR.split()} | {
    "area-square-kilometer": "kilometer ** 2",
    "area-square-meter": "meter ** 2",
    "area-square-centimeter": "centimeter ** 2",
    "area-square-mile": "mile ** 2",
    "area-square-foot": "foot ** 2",
    "volume-cubic-meter": "meter ** 3",
    "volume-cubic-centimeter": "centimeter ** 3",
    "volume-barrel": "oil_barrel",
    "mass-tonne": "metric_ton",
    "temperature-celsius": "degree_Celsius",
    "temperature-fahrenheit": "degree_Fahrenheit",
}
_UNNAMED = "?"


@functools.cache
def unit_names(language: Language) -> dict[str, str]:
    """Pint's name, an ISO code or "", for each folded name. Its words are parted by spaces."""
    singular: dict[str, str] = {}
    for prefix, meaning in {"": "", **PREFIX_WORDS}.items():
        singular |= {prefix + word: meaning + unit for word, unit in language.metric_units.items()}
    singular |= {word: unit.strip(_UNNAMED) for word, unit in language.units.items()}

    names = {code.lower(): iso for code, iso in CODES.items()}
    for locale in language.locales:
        names |= _cldr_names(locale, language)
    for ending in language.plural_endings:
        names |= {word + ending: unit for word, unit in singular.items()}
    return names | singular


def _cldr_names(code: str, language: Language) -> dict[str, str]:
    # Slow to import, and English has no use for it.
    from babel import Locale, numbers, units

    locale, names = Locale.parse(code), {}
    for count in (1, 2):
        for key, unit in _CLDR_UNITS.items():
            _, _, name = units.format_unit(count, key, locale=locale).partition(str(count))
            names[name] = unit
        for currency in _currencies_in_use():
            name = numbers.get_currency_name(currency, count, locale)
            if " " in name or "-" in name or not name.isascii():  # one word is often a name too
                names[name] = currency
    spelled = {" ".join(fold(name).replace("-", " ").split()): unit for name, unit in names.items()}
    for ending, listed in language.currency_inflections.items():  # mit kanadischen Dollar
        spelled |= {
            name.replace(f"{listed} ", f"{ending} "): unit for name, unit in spelled.items()
        }
    return {name: unit for name, unit in spelled.items() if name}


@functools.cache
def _currencies_in_use() -> list[str]:
    from babel.core import get_global

    in_use = set()
    for history in get_global("territory_currencies").values():
        in_use |= {code for code, _, end, is_tender in history if is_tender and not end}
    return sorted(in_use)
