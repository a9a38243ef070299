"""What the words around a blank say of the number that fills it."""

import re
from typing import NamedTuple

from numeracy_jax.data.cloze.questions import amount, valued_numerals
from numeracy_jax.tasks.cloze.solver.operands import quantities_of
from numeracy_jax.tasks.cloze.terms import Term

_REACH = 24  # characters, which hold a scale and a unit
_STAND_IN = 7


class Blank(NamedTuple):
    before: str
    after: str
    scale: float  # 1000 in "$___K"
    unit: str | None  # as `extract` names it

    @property
    def is_in_tenths(self) -> bool:
        return self.after.startswith("成")

    @property
    def is_ordinal(self) -> bool:
        return re.match(r"(?i:st|nd|rd|th)\b", self.after) is not None

    @property
    def is_short_year(self) -> bool:
        return self.before.endswith(("'", "’", "‘")) or re.match(r"s\b", self.after) is not None

    @property
    def is_one_in(self) -> bool:
        return re.search(r"(?i)\b(?:1|one)[- ]in[- ]$", self.before) is not None


def read_blank(stem: str, blank: Term) -> Blank:
    """Puts a number in the blank, and asks the scanner what it then is."""
    before, after = stem[: blank.start][-_REACH:], stem[blank.end :][:_REACH]
    # After a currency, K and M are sure to be scales.
    priced = valued_numerals(f"${_STAND_IN}{after}")
    is_whole = bool(priced) and priced[0].value == _STAND_IN
    scale = amount(priced[0]) / _STAND_IN if is_whole else 1.0
    currency = re.sub(r"(?s).*?([$£€¥]?)\Z", r"\1", before, count=1)
    quantities = quantities_of(f"{currency}{_STAND_IN}{after.lower()}")
    unit = quantities[0].unit if quantities and (currency or scale == 1) else None
    return Blank(before, after, scale, unit)
