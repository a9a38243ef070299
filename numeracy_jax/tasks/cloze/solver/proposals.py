"""A question's candidates, each with its answer and with features that say how well it fits."""

import collections
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from numeracy_jax.data.cloze.questions import ClozeQuestion, option_value
from numeracy_jax.tasks.cloze.alignment import Alignment, term_at
from numeracy_jax.tasks.cloze.derivation import Derivation, Operand, Step
from numeracy_jax.tasks.cloze.evidence import closest_option
from numeracy_jax.tasks.cloze.features import of_answer, of_place, ranks, recurrences
from numeracy_jax.tasks.cloze.solver.blank import Blank, read_blank
from numeracy_jax.tasks.cloze.solver.candidates import propose, written
from numeracy_jax.tasks.cloze.solver.operands import find_operands, is_joined

Table = Float[np.ndarray, "candidates features"]

_STEP_COLUMNS = {step: column for column, step in enumerate(Step)}
_TIME_UNITS = frozenset(["year", "month", "week", "day", "hour", "minute", "second"])
_SECOND_FIT = 24  # the columns of `fit` that describe a second operand too
_NOWHERE = Operand("-", 0, 0, 0, 0, 0)  # what a guess rests on


class Candidate(NamedTuple):
    answer: str
    key: float | str  # candidates with the same one give the same answer: see `answer_key`
    derivation: Derivation


class Proposals:
    """With options, only what speaks for an option is a candidate, and every option has one.

    Attributes:
        candidates: never none.
        features: of each candidate, in numbers of about unit size.
        traits: the few features whose worth depends on the kind of blank.
        blank_traits: which kind that is.
    """

    def __init__(self, question: ClozeQuestion, nearest_option: bool, with_ranks: bool):
        """`nearest_option` lets a number speak for an option that is only near it, as in NQuAD."""
        self.alignment = alignment = Alignment(question)
        self.blank = read_blank(question.stem, alignment.stem[alignment.blank])
        self.operands = find_operands(question.article, alignment.article)
        self.candidates = list(map(_candidate, propose(self.operands, self.blank)))
        if question.options:
            self.candidates = _for_options(self.candidates, question.options, nearest_option)

        rows = {operand: row for row, operand in enumerate(self.operands, 1)}
        firsts, seconds = np.zeros((2, len(self.candidates)), int)
        for at, candidate in enumerate(self.candidates):
            used = candidate.derivation.operands
            firsts[at] = rows[used[0]] if used else 0
            seconds[at] = rows[used[-1]] if len(used) > 1 else 0
        fit, kinds = self._of_operands()
        self.blank_traits = np.array(_blank_traits(self.blank), np.float32)
        self.traits = np.hstack(
            [kinds[firsts], self._of_steps(), self._of_answers()], dtype=np.float32
        )
        columns = [
            self.traits,
            fit[firsts],
            fit[seconds, :_SECOND_FIT],
            self._of_pairs(),
            self._of_options(question.options, with_ranks),
        ]
        self.features = np.hstack(columns, dtype=np.float32)

    def _of_operands(self) -> tuple[Table, Table]:
        """How each fits the stem, and what kind it is. The first rows, of zeros, are for none."""
        operands = [_NOWHERE, *self.operands]
        places = np.array([operand.at for operand in operands])
        local = [self._agreement(o) + of_place(self.alignment, o.at) for o in operands]
        around = np.column_stack(list(recurrences(self.alignment, places)))
        fit = np.hstack([local, around, self._among_alike(operands)])
        kinds = np.array([self._kind(operand) for operand in operands], float)
        fit[0] = kinds[0] = 0
        return fit, kinds

    def _agreement(self, operand: Operand) -> list[float]:
        blank, stem = self.blank, self.alignment.stem
        return [
            operand.unit is not None and operand.unit == blank.unit,
            operand.unit != blank.unit,
            blank.scale > 1 and blank.scale <= operand.amount < 1000 * blank.scale,
            blank.scale > 1 and operand.amount < blank.scale,
            blank.scale == 1 and operand.amount != operand.value,
            any(term.value == operand.value for term in stem),
        ]

    def _kind(self, operand: Operand) -> list[float]:
        article = self.alignment.article
        following = [term_at(article, operand.at + step).word for step in (1, 2, 3, 4)]
        return [
            operand.is_in_date and not operand.is_year,
            operand.is_in_date and operand.at < 12,
            operand.unit is None,
            _is_currency(operand.unit),
            operand.unit == "percent",
            operand.unit in _TIME_UNITS,
            following[0] in ("st", "nd", "rd", "th"),
            "old" in following or following[0] == term_at(article, operand.at - 1).word == ",",
            operand.text.lower() in ("one", "一"),
            operand.text.lower() in ("top", "both", "single", "couple", "double"),
            is_joined(operand),
        ]

    def _among_alike(self, operands: Sequence[Operand]) -> Table:
        """Articles lead with what the headline says, and repeat it."""
        counts = collections.Counter(o.amount for o in operands[1:] if not o.is_in_date)
        alike: collections.Counter[tuple[str | None, bool, bool]] = collections.Counter()
        rows, earlier = [[0.0] * 4], 0
        for operand in operands[1:]:
            kind = operand.unit, operand.is_in_date, operand.amount >= 1000
            logs = map(math.log1p, (counts[operand.amount], earlier, alike[kind]))
            rows.append([*logs, not alike[kind]])
            alike[kind] += 1
            earlier += not operand.is_in_date
        return np.array(rows)

    def _of_steps(self) -> Table:
        steps = np.zeros((len(self.candidates), len(Step)))
        for at, candidate in enumerate(self.candidates):
            for step in candidate.derivation.steps:
                steps[at, _STEP_COLUMNS[step]] = 1
        return steps

    def _of_answers(self) -> Table:
        rows: dict[str, list[float]] = {}
        for answer, key, derivation in self.candidates:
            if answer not in rows:
                value = derivation.value if isinstance(key, str) else key
                sizes = [value == 2, value == 3, 10 <= value < 100, value >= 1000]
                rows[answer] = of_answer(self.alignment, answer, value) + sizes
        return np.array([rows[candidate.answer] for candidate in self.candidates])

    def _of_pairs(self) -> Table:
        """How far apart a candidate's operands are, and how far it rounds."""
        rows = []
        for _, _, derivation in self.candidates:
            used = derivation.operands or (_NOWHERE,)
            apart = abs(used[-1].at - used[0].at)
            amount = abs(used[0].amount) / self.blank.scale
            error = abs(derivation.value - amount) / amount if amount and len(used) == 1 else 0
            is_exact = len(derivation.operands) == 1 and error < 1e-9
            rows.append([math.log1p(apart) / 3, len(used) > 2, min(10 * error, 1), is_exact])
        return np.array(rows)

    def _of_options(self, options: Sequence[str], with_ranks: bool) -> Table:
        """How far a candidate is from its option, and where that stands among the others."""
        table = np.zeros((len(self.candidates), 6))
        if options:
            values = np.array([option_value(option) for option in options])
            chosen = [options.index(candidate.answer) for candidate in self.candidates]
            gaps = np.abs(values[chosen] - [c.derivation.value for c in self.candidates])
            table[:, 0], table[:, 1] = gaps > 0, np.log1p(gaps)
            if with_ranks:
                table[:, 2:] = ranks(values)[chosen]
        return table


def _candidate(derivation: Derivation) -> Candidate:
    answer = written(derivation)
    is_name = not derivation.steps and is_joined(derivation.operands[0])
    return Candidate(answer, answer if is_name else derivation.value, derivation)


def _for_options(
    candidates: Sequence[Candidate], options: Sequence[str], nearest_option: bool
) -> list[Candidate]:
    values = [option_value(option) for option in options]
    kept: list[Candidate] = []
    for _, key, derivation in candidates:
        if isinstance(key, str) or Step.GUESSED in derivation.steps:
            continue
        if key not in values and nearest_option and derivation.is_direct:
            closest = closest_option(key, values)
            key = key if closest is None else values[closest]
        same = (option for option, value in zip(options, values, strict=True) if value == key)
        kept += (Candidate(option, option, derivation) for option in same)
    guesses = map(Derivation.guess, values)
    return kept + list(map(Candidate, options, options, guesses))


def _blank_traits(blank: Blank) -> list[bool]:
    return [
        blank.scale > 1,
        _is_currency(blank.unit),
        blank.unit == "percent",
        blank.unit == "year",
        blank.unit in _TIME_UNITS,
        blank.is_ordinal,
        blank.is_short_year,
        blank.before.endswith(", ") or "old" in blank.after[:10].lower(),  # an age
        blank.before.lower().endswith((" in ", " by ", " since ", " of ", " for ")),
        not blank.before,
        not blank.after[:2].strip(" ,:;'").isalpha(),  # no noun follows
        blank.before[-1:].isalpha(),  # Q3, G20
    ]


def _is_currency(unit: str | None) -> bool:
    return unit is not None and unit[:3].isupper()
