"""How many of one unit make another, among those that are written together."""

from fractions import Fraction

_FAMILIES: list[dict[str, int]] = [
    {"mile": 63360, "yard": 36, "foot": 12, "inch": 1},
    {"stone": 224, "pound": 16, "ounce": 1},
    {"kilometer": 10**6, "meter": 1000, "centimeter": 10, "millimeter": 1},
    {"metric_ton": 10**9, "kilogram": 10**6, "gram": 1000, "milligram": 1},
    {"week": 604800, "day": 86400, "hour": 3600, "minute": 60, "second": 1},
    {"year": 12, "month": 1},
    {"degree": 3600, "arcminute": 60, "arcsecond": 1},
]


def ratio(unit: str | None, other: str | None) -> Fraction | None:
    """How many `other` make one `unit`, if that is known."""
    if not unit or not other:
        return None
    if other.startswith("centi") and other[5:].isupper() and unit.isupper():  # any cent will do
        return Fraction(100)
    if unit.startswith("centi") and unit[5:] == other:
        return Fraction(1, 100)
    for sizes in _FAMILIES:
        if unit in sizes and other in sizes:
            return Fraction(sizes[unit], sizes[other])
    return None
