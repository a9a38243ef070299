"""Which of a question's candidates to learn from."""

import re
from collections.abc import Sequence

import numpy as np
from jaxtyping import Bool

from numeracy_jax.data.cloze.questions import ClozeQuestion, answer_key
from numeracy_jax.tasks.cloze.derivation import Derivation, Step
from numeracy_jax.tasks.cloze.solver.proposals import Candidate

_ARITHMETIC = re.compile("Add|Subtract|Multiply|Divide")


def right_candidates(
    candidates: Sequence[Candidate], question: ClozeQuestion
) -> Bool[np.ndarray, " candidates"]:
    """Many reach the answer by chance, so only the likeliest ways to it count."""
    key = answer_key(question.target) if question.answer is None else question.right_option
    reaching = {at: each.derivation for at, each in enumerate(candidates) if each.key == key}
    stated = [at for at, way in reaching.items() if _follows(way, question.calculation)]
    direct = [at for at, way in reaching.items() if way.is_direct]
    is_right = np.zeros(len(candidates), bool)
    is_right[stated or direct or list(reaching)] = True
    return is_right


def _follows(derivation: Derivation, calculation: str) -> bool:
    """Whether it does the arithmetic of NumEval's `calculation`, in which a Span counts as 1."""
    operations = set(_ARITHMETIC.findall(calculation))
    if Step.GUESSED in derivation.steps:
        return "Span(" in calculation
    if not operations or operations != set(_ARITHMETIC.findall(derivation.expression)):
        return False
    # A comma may part two operands, or the thousands of one.
    words = {word.strip(",.") for word in re.findall(r"[^\s()]+", calculation.lower())}
    words |= set(re.split(r"[\s(),]+", calculation.lower()))
    return all(operand.text.lower() in words for operand in derivation.operands)
