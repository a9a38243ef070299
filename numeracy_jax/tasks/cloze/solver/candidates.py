"""Proposes the numbers that a headline could make of its article's."""

import itertools
import math
from collections.abc import Iterator, Sequence

from numeracy_jax.tasks.cloze.derivation import Derivation, Operand, Step, spell
from numeracy_jax.tasks.cloze.solver.blank import Blank
from numeracy_jax.tasks.cloze.solver.operands import is_joined

_GUESSES = (1.0, 2.0, 3.0, 4.0, 5.0)
_NEAR = 4  # a number is added to, or taken from, only so many later ones: the work stays linear
_DATELINE = 40  # the characters in which a date is taken for the article's own
_SHARE_TERMS = 4  # from the 3 to the 10 of "3 out of every 10"
_MOST_RATIO = 200  # between numbers that are worth adding
_MOST_COUNTED = 100  # past this, nobody writes "one more" of a number
_HOW_MANY = {
    ("millennium", "year"): 1000,
    ("century", "year"): 100,
    ("decade", "year"): 10,
    ("year", "month"): 12,
    ("week", "day"): 7,
    ("day", "hour"): 24,
    ("hour", "minute"): 60,
    ("minute", "second"): 60,
}


def propose(operands: Sequence[Operand], blank: Blank) -> list[Derivation]:
    """Never none. Several may reach the same number."""
    numbers = [operand for operand in operands if not is_joined(operand)]
    derivations = [Derivation.of(operand) for operand in operands]
    for operand in numbers:
        derivations += _retold(operand, blank)
    for total in _sums_and_differences(numbers):
        derivations += _on_scale(total, total.operands[0], blank) if blank.scale > 1 else [total]
    if blank.scale == 1:
        derivations += _of_years(numbers)
    if blank.unit == "percent":
        derivations += _shares(numbers)
    return derivations + [Derivation.guess(value) for value in _GUESSES]


def written(derivation: Derivation) -> str:
    """As a headline would have it: copied digits as they stand, and others with commas."""
    if not derivation.steps:
        return derivation.expression
    value = derivation.value
    if Step.SHORT_YEAR in derivation.steps:
        return f"{value:02.0f}"
    is_year = Step.YEARS_AGO in derivation.steps or any(o.is_year for o in derivation.operands)
    return f"{value:,.0f}" if value >= 1000 and not value % 1 and not is_year else spell(value)


def _retold(operand: Operand, blank: Blank) -> Iterator[Derivation]:
    """What can be made of one number."""
    number = Derivation.of(operand)
    if operand.is_year and blank.is_short_year:
        century = int(operand.value // 100 * 100)
        yield number.then(Step.SHORT_YEAR, operand.value - century, f"Subtract({{}},{century})")
    if operand.is_year and blank.is_ordinal:
        yield number.then(Step.CENTURY, math.ceil(operand.value / 100), "Ceil(Divide({},100),0)")
    if operand.is_in_date:
        return
    if operand.value < 0:
        number = number.times(-1)
        yield number
    yield from _on_scale(number, operand, blank)
    for converted in _converted(number, operand, blank):
        yield converted
        yield from _on_scale(converted, operand, blank)
    is_count = 0 < operand.amount == operand.value < _MOST_COUNTED and not operand.value % 1
    if is_count and blank.scale == 1:
        yield number.then(Step.NEXT, number.value + 1, "Add({},1)")
        if number.value > 1:
            yield number.then(Step.PREVIOUS, number.value - 1, "Subtract({},1)")


def _on_scale(number: Derivation, operand: Operand, blank: Blank) -> Iterator[Derivation]:
    """The number on the blank's scale, if that is new, and its roundings."""
    if _scale(operand) != blank.scale:
        rescaled = number.rescaled(_scale(operand), blank.scale)
        if rescaled.value >= 0.5:
            yield rescaled
            yield from _roundings(rescaled)
        if blank.scale > 1:
            return
    elif len(number.operands) > 1:
        yield number
    if not operand.is_year:
        yield from _roundings(number)


def _roundings(number: Derivation) -> Iterator[Derivation]:
    value = number.value
    roundings = [number.rounded(), number.rounded_down()]
    if value % 1 >= 0.5:
        roundings.append(number.rounded_up())
    if value < 100:
        roundings += [number.rounded(1), number.rounded_down(1)]
    if value < 10:
        roundings.append(number.rounded(2))
    if value > 20:
        digits = len(str(int(value)))
        roundings += [number.rounded(kept - digits) for kept in (2, 1) if kept < digits]
    seen = {value, 0}
    for rounding in roundings:
        if rounding.value not in seen:
            seen.add(rounding.value)
            yield rounding


def _converted(number: Derivation, operand: Operand, blank: Blank) -> Iterator[Derivation]:
    """The number in the blank's unit."""
    wanted = blank.unit or "year"  # which "at 100" and "3K years" leave unsaid
    if factor := _HOW_MANY.get((operand.unit or "", wanted)):
        yield number.times(factor)
    if divisor := _HOW_MANY.get((blank.unit or "", operand.unit or "")):
        yield number.over(divisor)
    is_share = operand.unit == "percent" and number.value > 0
    if is_share and blank.is_in_tenths:
        yield number.in_tenths()
    elif is_share and blank.is_one_in:
        yield number.then(Step.ONE_IN, 100 / number.value, "Divide(100,{})")
    elif is_share and blank.unit == "percent" and number.value < 100:
        yield number.then(Step.COMPLEMENT, 100 - number.value, "Subtract(100,{})")
    elif 0 < number.value < 1 and not operand.is_in_digits:
        if blank.is_one_in:
            yield number.then(Step.ONE_IN, round(1 / number.value, 6), "Divide(1,{})")
        elif blank.unit == "percent":
            yield number.times(100)


def _sums_and_differences(operands: Sequence[Operand]) -> Iterator[Derivation]:
    """Of numbers that stand near each other, and have the same unit and scale."""
    alike: dict[tuple[str | None, float], list[Derivation]] = {}
    for operand in operands:
        if operand.value > 0 and not (operand.is_in_date or operand.is_year):
            alike.setdefault((operand.unit, _scale(operand)), []).append(Derivation.of(operand))
    for numbers in alike.values():
        for at, first in enumerate(numbers):
            later = [n for n in numbers[at + 1 : at + 1 + _NEAR] if _goes_with(n, first)]
            for second in later:
                yield first.plus(second)
                if first.value != second.value:
                    larger, smaller = sorted((first, second), key=lambda n: -n.value)
                    yield larger.minus(smaller)
            if len(later) > 1 and _is_after(later[1], later[0]):
                yield first.plus(later[0]).plus(later[1])


def _shares(operands: Sequence[Operand]) -> Iterator[Derivation]:
    """One in five, or 30 of the 120, as a percentage."""
    counts = [Derivation.of(o) for o in operands if not (o.unit or o.is_in_date or o.is_year)]
    for part, whole in itertools.pairwise(counts):
        is_near = whole.operands[0].at - part.operands[0].at <= _SHARE_TERMS
        is_alike = _scale(part.operands[0]) == _scale(whole.operands[0])
        if is_near and is_alike and _is_after(whole, part) and 0 < part.value < whole.value:
            share = part.percent_of(whole)
            yield share.rounded() if share.value % 1 else share


def _of_years(operands: Sequence[Operand]) -> Iterator[Derivation]:
    """The time between two years, and the years that are counted from the article's own."""
    years = [Derivation.of(operand) for operand in operands if operand.is_year]
    if years and years[0].operands[0].is_in_date and years[0].operands[0].start < _DATELINE:
        now = years.pop(0)
        yield now.then(Step.NEXT, now.value + 1, "Add({},1)")
        yield now.then(Step.PREVIOUS, now.value - 1, "Subtract({},1)")
        spans = [Derivation.of(o) for o in operands if o.unit == "year" and 0 < o.amount < 1000]
        derived = [_years_between(now, year) for year in years if year.value != now.value]
        derived += [now.minus(span, Step.YEARS_AGO) for span in spans if not span.value % 1]
        for derivation in derived:
            yield derivation._replace(operands=_dateline_last(derivation.operands))
    for first, second in itertools.pairwise(years):
        if first.value != second.value:
            yield _years_between(first, second)


def _years_between(first: Derivation, second: Derivation) -> Derivation:
    earlier, later = sorted((first, second), key=lambda year: year.value)
    return later.minus(earlier, Step.YEARS_BETWEEN)


def _dateline_last(operands: tuple[Operand, ...]) -> tuple[Operand, ...]:
    return tuple(sorted(operands, key=lambda operand: -operand.start))


def _goes_with(second: Derivation, first: Derivation) -> bool:
    return _is_after(second, first) and 1 / _MOST_RATIO < second.value / first.value < _MOST_RATIO


def _is_after(second: Derivation, first: Derivation) -> bool:
    return second.operands[0].start >= first.operands[0].end


def _scale(operand: Operand) -> float:
    return round(operand.amount / operand.value, 6) if operand.value else 1
