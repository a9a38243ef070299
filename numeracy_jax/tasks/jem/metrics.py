"""Exact match and F1, as SQuAD's official scripts define them, and measures of our own."""

import collections
import re
import string
from collections.abc import Sequence

import numpy as np

from numeracy_jax.data.questions import Question
from numeracy_jax.tasks.jem.values import have_one_value
from numeracy_jax.tasks.task import Prediction

_PUNCTUATION = str.maketrans("", "", string.punctuation)
_NUMBER = re.compile(r"\d+(?:[,.]\d+)*")


def score_answers(questions: Sequence[Question], answers: Sequence[str | None]) -> dict[str, float]:
    """An answer of None is an abstention."""
    scores = [_score(*pair) for pair in zip(questions, answers, strict=True)]
    means = (100 * sum(column) / len(scores) for column in zip(*scores, strict=True))
    return dict(zip(("exact_match", "f1", "value_match"), means, strict=True))


def score_abstention(
    questions: Sequence[Question], predictions: Sequence[Prediction]
) -> dict[str, float]:
    """Nothing, unless there are both answerable and unanswerable questions."""
    is_answerable = np.array([bool(question.answers) for question in questions])
    if is_answerable.all() or not is_answerable.any():
        return {}
    pairs = zip(questions, predictions, strict=True)
    is_exact = np.array([_score(question, guess["answer"])[0] for question, guess in pairs])
    doubts = np.array([prediction["no_answer"] for prediction in predictions])
    answerable, unanswerable = np.sort(doubts[is_answerable]), doubts[~is_answerable]
    # A tie counts as half.
    ranks = answerable.searchsorted(unanswerable) + answerable.searchsorted(unanswerable, "right")
    return {
        "answerable_exact_match": 100 * float(is_exact[is_answerable].mean()),
        "unanswerable_exact_match": 100 * float(is_exact[~is_answerable].mean()),
        "no_answer_auc": float(ranks.mean()) / (2 * len(answerable)),
    }


def first_new_number(question: Question) -> str:
    """A rule that reads nothing. Its score shows how much the context gives away."""
    asked = set(_NUMBER.findall(question.question))
    return next((n for n in _NUMBER.findall(question.context) if n not in asked), "")


def _score(question: Question, answer: str | None) -> tuple[float, float, float]:
    if not question.answers or answer is None:
        is_right = not question.answers and not answer
        return is_right, is_right, is_right
    truths = {truth.text for truth in question.answers}
    exact = any(_words(answer) == _words(truth) for truth in truths)
    overlap = max(_f1(_words(answer), _words(truth)) for truth in truths)
    return exact, overlap, any(_means_the_same(answer, truth) for truth in truths)


def _means_the_same(guess: str, truth: str) -> bool:
    """Exact match drops signs and points, so it decides only where values can't."""
    if guess == truth:
        return True
    by_value = have_one_value(guess, truth)
    return _words(guess) == _words(truth) if by_value is None else by_value


def _words(answer: str) -> list[str]:
    return re.sub(r"\b(a|an|the)\b", " ", answer.lower().translate(_PUNCTUATION)).split()


def _f1(guess: list[str], truth: list[str]) -> float:
    shared = (collections.Counter(guess) & collections.Counter(truth)).total()
    return 2 * shared / (len(guess) + len(truth)) if shared else 0.0
