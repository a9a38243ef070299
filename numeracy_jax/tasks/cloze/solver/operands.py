"""The numbers of an article that a calculation can start from."""

import bisect
import re
from collections.abc import Iterator, Sequence

from numeracy_jax.data.cloze.questions import amount, valued_numerals
from numeracy_jax.numerals.languages.detection import detect_language
from numeracy_jax.quantities.quantity import Quantity
from numeracy_jax.quantities.reading import read_quantities
from numeracy_jax.tasks.cloze.derivation import Operand
from numeracy_jax.tasks.cloze.terms import Term

# Words that imply a number, and its unit, though `extract` rightly gives them none.
_IMPLIED: dict[str, tuple[float, str | None]] = {
    **dict.fromkeys(["single", "lone", "top"], (1, None)),
    **dict.fromkeys(["twice", "pair", "couple", "both", "double", "twins", "duo"], (2, None)),
    **dict.fromkeys(["trio", "triple", "triplets"], (3, None)),
    "dozen": (12, None),
    **{unit: (1, unit) for unit in ("decade", "century", "millennium")},
}
_IMPLYING = re.compile(rf"\b(?:{'|'.join(_IMPLIED)})\b", re.IGNORECASE | re.ASCII)
_JOINED = re.compile(r"(?<![\d/.,-])(\d{1,2})(?:/\d{1,2}|-\1)(?![\d/-])", re.ASCII)  # 9/11, 50-50
_SMALLEST, _LARGEST = 1e-18, 1e18  # no headline goes past them, and arithmetic stays finite


def quantities_of(text: str) -> list[Quantity]:
    """Without the tagger, which would take longer than all the rest."""
    return read_quantities(text, valued_numerals(text), detect_language(text))


def find_operands(article: str, terms: Sequence[Term]) -> list[Operand]:
    """In order. They may overlap: "two-thirds" has both 2 and 0.67."""
    term_ends = [term.end for term in terms]
    quantities = quantities_of(article)
    operands: dict[tuple[int, float | str], Operand] = {}
    covered: set[tuple[int, float]] = set()  # a quantity's start, and an amount within it
    for start, end, value, scaled, unit in _readings(article, terms, quantities):
        around = _quantity_at(start, quantities)
        key = (around.start if around else start, scaled)
        is_whole = around is not None and (start, end) == (around.start, around.end)
        is_usable = not scaled or _SMALLEST <= abs(scaled) <= _LARGEST
        if not is_usable or (is_whole and key in covered):
            continue
        covered.add(key)
        at = min(bisect.bisect(term_ends, start), len(terms) - 1)
        unit = unit or (around.unit if around else None)
        is_in_date = around is not None and around.iso is not None
        operand = Operand(article[start:end], start, end, at, value, scaled, unit, is_in_date)
        operands.setdefault((start, value), operand)
    for found in _JOINED.finditer(article):
        if first := operands.get((found.start(), int(found[1]))):
            operands[first.start, found[0]] = first._replace(text=found[0], end=found.end())
    return sorted(operands.values(), key=lambda operand: (operand.start, operand.end))


def is_joined(operand: Operand) -> bool:
    """Whether it is a name such as 9/11, which can only be copied."""
    return _JOINED.fullmatch(operand.text) is not None


def _readings(
    article: str, terms: Sequence[Term], quantities: Sequence[Quantity]
) -> Iterator[tuple[int, int, float, float, str | None]]:
    """Each number's start, end, value, amount and own unit. The first reading of one counts."""
    for term in terms:
        if term.value is not None:
            scaled = amount(term.numeral) if term.numeral else term.value
            yield term.start, term.end, term.value, scaled, None
    for quantity in quantities:
        # Arithmetic on digits is left to the derivations, which show it.
        if quantity.value is not None and not re.search(r"[0-9]", quantity.text):
            value = float(quantity.value)
            yield quantity.start, quantity.end, value, value, None
    for found in _IMPLYING.finditer(article):
        if not _quantity_at(found.start(), quantities):
            value, unit = _IMPLIED[found[0].lower()]
            yield *found.span(), float(value), float(value), unit


def _quantity_at(start: int, quantities: Sequence[Quantity]) -> Quantity | None:
    at = bisect.bisect(quantities, start, key=lambda quantity: quantity.end)
    return quantities[at] if at < len(quantities) and quantities[at].start <= start else None
