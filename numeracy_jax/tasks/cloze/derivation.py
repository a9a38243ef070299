"""How a headline comes by its number: steps from the article's, in NumEval's notation."""

import enum
import math
from typing import NamedTuple

_PLACES = 9  # so that 0.1 and 0.2 make 0.3
_SCALE_NAMES = {1e3: "K", 1e6: "M", 1e9: "B", 1e12: "T", 1e4: "萬", 1e8: "億"}


class Step(enum.Enum):
    FROM_WORDS = enum.auto()  # seven as 7
    RESCALED = enum.auto()  # 6,400 as 6.4K, or 28% as 2.8成
    CONVERTED = enum.auto()  # two decades as 20 years, or half as 50%
    ROUNDED = enum.auto()
    ROUNDED_DOWN = enum.auto()
    ROUNDED_UP = enum.auto()
    TO_A_DECIMAL = enum.auto()
    TO_TENS = enum.auto()  # or to hundreds, and so on
    SHORT_YEAR = enum.auto()  # 1960 as '60
    NEXT = enum.auto()
    PREVIOUS = enum.auto()
    COMPLEMENT = enum.auto()  # 36% as the other 64%
    ONE_IN = enum.auto()  # 34% as 1 in 3
    SHARE = enum.auto()  # one in five as 20%
    CENTURY = enum.auto()  # 1257 as the 13th
    SUM = enum.auto()
    DIFFERENCE = enum.auto()
    YEARS_BETWEEN = enum.auto()
    YEARS_AGO = enum.auto()
    GUESSED = enum.auto()  # such as a count of names, which no number of the article gives


_DIRECT = frozenset(
    [
        *(Step.FROM_WORDS, Step.RESCALED, Step.CONVERTED, Step.SHORT_YEAR),
        *(Step.ROUNDED, Step.ROUNDED_DOWN, Step.ROUNDED_UP, Step.TO_A_DECIMAL),
    ]
)


class Operand(NamedTuple):
    """A number of the article."""

    text: str
    start: int
    end: int
    at: int  # its first term
    value: float  # as written: the 5 of "5 million"
    amount: float  # with its scale
    unit: str | None = None  # as `extract` names it
    is_in_date: bool = False  # or in a clock time

    @property
    def is_year(self) -> bool:
        return len(self.text) == 4 and self.text.isdecimal() and 1000 < self.amount < 2200

    @property
    def is_in_digits(self) -> bool:
        return self.text[-1].isdecimal()


class Derivation(NamedTuple):
    """A number, with the way to it. Each method takes one more step."""

    value: float
    expression: str  # such as Round(Paraphrase(6,400,K),0), or a bare 6,400 that is only copied
    operands: tuple[Operand, ...] = ()  # the first is the one that the headline is about
    steps: tuple[Step, ...] = ()

    @classmethod
    def of(cls, operand: Operand) -> "Derivation":
        if operand.is_in_digits:
            return cls(operand.value, operand.text, (operand,))
        return cls(operand.value, f"Trans({operand.text})", (operand,), (Step.FROM_WORDS,))

    @classmethod
    def guess(cls, value: float) -> "Derivation":
        return cls(value, f"Guess({spell(value)})", (), (Step.GUESSED,))

    @property
    def calculation(self) -> str:
        return self.expression if self.steps else f"Copy({self.expression})"

    @property
    def is_direct(self) -> bool:
        """Whether it only says one number in another way."""
        return _DIRECT.issuperset(self.steps)

    def then(self, step: Step, value: float, form: str) -> "Derivation":
        """In `form`, {} stands for the expression so far."""
        expression = form.format(self.expression)
        return Derivation(round(value, _PLACES), expression, self.operands, (*self.steps, step))

    def rescaled(self, scale: float, wanted: float) -> "Derivation":
        """From the scale that the article has it on, such as millions, to the headline's."""
        form = "{}" if scale == 1 else f"Scale({{}},{_scale_name(scale)})"
        if wanted != 1:
            form = f"Paraphrase({form},{_scale_name(wanted)})"
        return self.then(Step.RESCALED, self.value * (scale / wanted), form)

    def in_tenths(self) -> "Derivation":
        return self.then(Step.RESCALED, self.value * 0.1, "Paraphrase({},成)")

    def times(self, factor: float) -> "Derivation":
        return self.then(Step.CONVERTED, self.value * factor, f"Multiply({{}},{spell(factor)})")

    def over(self, divisor: float) -> "Derivation":
        return self.then(Step.CONVERTED, self.value / divisor, f"Divide({{}},{spell(divisor)})")

    def rounded(self, places: int = 0) -> "Derivation":
        step = Step.TO_A_DECIMAL if places > 0 else Step.TO_TENS if places < 0 else Step.ROUNDED
        return self.then(step, round(self.value, places), f"Round({{}},{places})")

    def rounded_down(self, places: int = 0) -> "Derivation":
        value = math.floor(round(self.value * 10**places, _PLACES)) / 10**places
        return self.then(Step.ROUNDED_DOWN, value, f"Floor({{}},{places})")

    def rounded_up(self) -> "Derivation":
        return self.then(Step.ROUNDED_UP, math.ceil(self.value), "Ceil({},0)")

    def plus(self, other: "Derivation") -> "Derivation":
        return self._with(other, Step.SUM, self.value + other.value, "Add")

    def minus(self, other: "Derivation", step: Step = Step.DIFFERENCE) -> "Derivation":
        return self._with(other, step, self.value - other.value, "Subtract")

    def percent_of(self, whole: "Derivation") -> "Derivation":
        return self._with(whole, Step.SHARE, self.value / whole.value, "Divide").times(100)

    def _with(self, other: "Derivation", step: Step, value: float, name: str) -> "Derivation":
        has_thousands = any("," in operand.text for operand in self.operands + other.operands)
        comma = ", " if has_thousands else ","
        return Derivation(
            round(value, _PLACES),
            f"{name}({self.expression}{comma}{other.expression})",
            self.operands + other.operands,
            (*self.steps, *other.steps, step),
        )


def spell(value: float) -> str:
    """Without an exponent or trailing zeros."""
    return f"{value:.{_PLACES}f}".rstrip("0").rstrip(".") if value % 1 else str(int(value))


def _scale_name(scale: float) -> str:
    return _SCALE_NAMES.get(scale) or spell(scale)
