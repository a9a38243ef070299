"""Exact match and F1, as SQuAD v1.1's official script defines them."""

import collections
import re
import string
from collections.abc import Sequence

from numeracy_jax.data.questions import Question

_PUNCTUATION = str.maketrans("", "", string.punctuation)
_NUMBER = re.compile(r"\d+(?:[,.]\d+)*")


def score_answers(questions: Sequence[Question], answers: Sequence[str]) -> dict[str, float]:
    exact = overlap = 0.0
    for question, answer in zip(questions, answers, strict=True):
        guess, truths = _words(answer), [_words(truth.text) for truth in question.answers]
        exact += guess in truths
        overlap += max(_f1(guess, truth) for truth in truths)
    return {"exact_match": 100 * exact / len(questions), "f1": 100 * overlap / len(questions)}


def first_new_number(question: Question) -> str:
    """A rule that reads nothing. Its score shows how much the context gives away."""
    asked = set(_NUMBER.findall(question.question))
    return next((n for n in _NUMBER.findall(question.context) if n not in asked), "")


def _words(answer: str) -> list[str]:
    return re.sub(r"\b(a|an|the)\b", " ", answer.lower().translate(_PUNCTUATION)).split()


def _f1(guess: list[str], truth: list[str]) -> float:
    shared = (collections.Counter(guess) & collections.Counter(truth)).total()
    return 2 * shared / (len(guess) + len(truth)) if shared else 0.0
