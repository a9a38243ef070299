"""A quantity while it is being read. Each step widens drafts, or joins two neighbours."""

import dataclasses
import enum
import fractions
from collections.abc import Callable

from numeracy_jax.numerals.languages.language import Language, fold
from numeracy_jax.numerals.numeral import Numeral

Number = int | float


class Form(enum.Enum):
    CARDINAL = enum.auto()
    FRACTION = enum.auto()
    ORDINAL = enum.auto()
    CLOSED = enum.auto()  # a date, a time or a name, which takes no unit and joins nothing


@dataclasses.dataclass(slots=True)
class Draft:
    start: int
    end: int
    value: Number | None
    form: Form = Form.CARDINAL
    type: str | None = None
    score: float | None = None
    numeral: Numeral | None = None  # the scanner's, if the number is just that
    scale: int = 1  # the one that `value` already includes
    unit: str | None = None  # "" for one that has no name in Pint
    last_unit: str | None = None  # the inch of "5 ft 2 in"
    has_currency_before: bool = False
    high: Number | None = None
    bound: str | None = None
    tolerance: Number | None = None
    of: str | None = None
    iso: str | None = None

    def retype(self, number_type: str) -> None:
        """Overrules the tagger, whose score is then void."""
        if self.type != number_type:
            self.type, self.score = number_type, None

    def share_unit(self, later: "Draft") -> None:
        """Takes the unit of `later`, and the type that goes with it, unless it has its own."""
        if self.unit is None and later.unit is not None:
            self.unit = later.unit
            if self.type != "AGE" and later.type:
                self.retype(later.type)


# Widens the first draft over the second and returns True, or leaves both alone.
Join = Callable[[str, Draft, Draft, Language], bool]

_LONGEST_GAP = 16


def join_neighbours(
    text: str, drafts: list[Draft], language: Language, *joins: Join
) -> list[Draft]:
    kept = drafts[:1]
    for draft in drafts[1:]:
        if not (
            _may_join(kept[-1], draft) and any(j(text, kept[-1], draft, language) for j in joins)
        ):
            kept.append(draft)
    return kept


def have_neighbours(drafts: list[Draft]) -> bool:
    """Whether any two are near enough to be joined."""
    return len(drafts) > 1 and any(map(_may_join, drafts, drafts[1:]))


def _may_join(first: Draft, second: Draft) -> bool:
    if second.start - first.end > _LONGEST_GAP or Form.CLOSED in (first.form, second.form):
        return False
    return first.value is not None and second.value is not None


def gap_between(text: str, first: Draft, second: Draft) -> str:
    """Folded, and without the spaces around it."""
    return fold(text[first.end : second.start]).strip()


def exact(number: Number | None) -> fractions.Fraction:
    """The decimal as it was written, so that 0.1 and 0.2 make 0.3."""
    return fractions.Fraction(repr(number))


def plain(number: fractions.Fraction) -> Number | None:
    """An integer if it is whole, and None past a float's range."""
    if abs(number) > 1e308:
        return None
    return number.numerator if number.denominator == 1 else float(number)
