"""Turns the candidates' probabilities into an answer, with the way to it."""

import collections
from collections.abc import Sequence
from typing import Any, NamedTuple

from numeracy_jax.tasks.cloze.derivation import Derivation
from numeracy_jax.tasks.cloze.solver.proposals import Candidate


class Answer(NamedTuple):
    text: str
    probability: float  # of all the derivations that reach it
    derivation: Derivation  # the likeliest of them

    def working(self) -> dict[str, Any]:
        operands = sorted(self.derivation.operands, key=lambda operand: operand.start)
        evidence = [{"text": o.text, "start": o.start, "end": o.end} for o in operands]
        return {"calculation": self.derivation.calculation, "evidence": evidence}


def rank_answers(candidates: Sequence[Candidate], probabilities: Sequence[float]) -> list[Answer]:
    """Each distinct answer, the likeliest first."""
    totals: dict[float | str, float] = collections.defaultdict(float)
    best: dict[float | str, Candidate] = {}
    for at in sorted(range(len(candidates)), key=lambda at: -probabilities[at]):
        totals[candidates[at].key] += probabilities[at]
        best.setdefault(candidates[at].key, candidates[at])
    answers = [Answer(each.answer, totals[key], each.derivation) for key, each in best.items()]
    return sorted(answers, key=lambda answer: -answer.probability)
