"""The classes over which a masked number is predicted.

The paper has a class for each number seen in training. An open space adds a class for each
shape (magnitude, leading digit and count of significant digits), whose probability is shared
among all the numbers of that shape. So every number has some, and they sum to one.
"""

import decimal
import functools
import itertools
import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

Number = int | float
Probabilities = Float[np.ndarray, " classes"]

MAGNITUDES = ("decimal", "1", "2", "3", "4", "5", "6", ">6")  # as in Numeracy-600K

_EXPONENTS, _LEADS, _DIGITS = range(-4, 13), range(1, 10), range(1, 6)
_NEGATIVE_SHARE = 0.01


class Shape(NamedTuple):
    exponent: int
    lead: int
    digits: int


_ZERO = Shape(_EXPONENTS[0], 0, 1)
_SHAPES = [_ZERO, *itertools.starmap(Shape, itertools.product(_EXPONENTS, _LEADS, _DIGITS))]
_SHAPE_INDEX = {shape: index for index, shape in enumerate(_SHAPES)}


def magnitude(number: Number) -> int:
    """An index into MAGNITUDES: how many digits stand before the point."""
    return 0 if abs(number) < 1 else min(len(str(int(abs(number)))), len(MAGNITUDES) - 1)


def shifted(number: Number, places: int) -> Number:
    """`number` times a power of ten, without rounding error."""
    exact = decimal.Decimal(str(number)).scaleb(places, decimal.Context(prec=200))
    return int(exact) if exact == int(exact) else float(exact)


def log_scale(number: Number) -> float:
    return math.copysign(math.log10(1 + abs(number)), number)


@functools.lru_cache(maxsize=1 << 16)
def shape_of(number: Number) -> tuple[Shape, float]:
    """The number's shape, and the log of its share of that shape's probability."""
    if number == 0:
        return _ZERO, 0.0
    exact = decimal.Decimal(str(abs(number)))
    digits = "".join(map(str, exact.as_tuple().digits)).strip("0")
    exponent = min(max(exact.adjusted(), _EXPONENTS[0]), _EXPONENTS[-1])
    share = math.log(_NEGATIVE_SHARE if number < 0 else 1 - _NEGATIVE_SHARE)
    if len(digits) > 1:  # the last digit isn't zero
        share -= math.log(9) + (len(digits) - 2) * math.log(10)
    # The outermost shapes also hold all that lies beyond them, halving at each step.
    if exponent in (_EXPONENTS[0], _EXPONENTS[-1]):
        share -= (abs(exact.adjusted() - exponent) + 1) * math.log(2)
    if len(digits) >= _DIGITS[-1]:
        share -= (len(digits) - _DIGITS[-1] + 1) * math.log(2)
    return Shape(exponent, int(digits[0]), min(len(digits), _DIGITS[-1])), share


class NumberSpace:
    def __init__(self, listed: Sequence[Number], is_open: bool):
        self.listed, self.is_open = listed, is_open
        self.index = {number: index for index, number in enumerate(listed)}
        shapes = _SHAPES if is_open else []
        self.classes: Sequence[Hashable] = [*listed, *shapes]
        self.size = len(self.classes)
        typical = [shifted(s.lead + 0.5 * (s.digits > 1), s.exponent) for s in shapes]
        self._values = [*listed, *typical]
        self._shapes = [*(shape_of(number)[0] for number in listed), *shapes]
        self._magnitudes = np.array([magnitude(value) for value in self._values])
        self._ascending = np.argsort(np.array(self._values, float))
        at, log_shares = np.array([self.open_class(number) for number in listed]).reshape(-1, 2).T
        self._open_classes, self._shares = at.astype(int), np.exp(log_shares)

    def open_class(self, number: Number) -> tuple[int, float]:
        """The class of the number's shape, and the log of its share of it."""
        if not self.is_open:
            return 0, -math.inf
        shape, log_share = shape_of(number)
        return len(self.listed) + _SHAPE_INDEX[shape], log_share

    def log_probability(self, log_probabilities: Probabilities, number: Number) -> float:
        at, log_share = self.open_class(number)
        listed = log_probabilities[self.index[number]] if number in self.index else -math.inf
        return float(np.logaddexp(listed, float(log_probabilities[at]) + log_share))

    def ranked(self, probabilities: Probabilities, count: int) -> list[tuple[Number, float]]:
        """The likeliest of the listed numbers."""
        total = probabilities[: len(self.listed)] + probabilities[self._open_classes] * self._shares
        best = np.argpartition(-total, min(count, len(total)) - 1)[:count]
        return [(self.listed[i], float(total[i])) for i in best[np.argsort(-total[best])]]

    def median(self, probabilities: Probabilities) -> Number:
        halfway = probabilities[self._ascending].cumsum().searchsorted(probabilities.sum() / 2)
        return self._values[self._ascending[halfway]]

    def by_magnitude(self, probabilities: Probabilities) -> Float[np.ndarray, " magnitudes"]:
        return np.bincount(self._magnitudes, probabilities, len(MAGNITUDES))

    def traits(self) -> Float[np.ndarray, "classes traits"]:
        """What classes have in common, so that evidence for one number counts for those like it."""
        exponent, lead, digits = np.array(self._shapes).T[:, :, None]
        logs = np.log10(np.maximum(np.abs(np.array(self._values, float)), 1e-4))[:, None]
        years = np.clip(np.array(self._values, float), 0, 3000)[:, None]
        columns = [
            exponent == np.array(_EXPONENTS),
            lead == np.array(_LEADS),
            digits == np.array(_DIGITS),
            (np.arange(self.size) < len(self.listed))[:, None],
            np.exp(-(((logs - np.arange(-2, 7, 0.125)) / 0.125) ** 2)),
            # A log scale can't tell decades apart.
            np.exp(-(((years - np.arange(1800, 2050, 10)) / 10) ** 2)),
        ]
        return np.hstack(columns).astype(np.float32)
