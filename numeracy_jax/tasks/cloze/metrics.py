"""Scores answers to cloze questions, with options or without."""

import collections
import math
import re
from collections.abc import Sequence
from statistics import fmean

from numeracy_jax.data.cloze.questions import ClozeQuestion, answer_key
from numeracy_jax.tasks.task import Metrics, Prediction

DIGITS = 6  # of a probability

_OPERATION = re.compile(r"(Copy|Trans|Paraphrase|Round|Add|Subtract|Multiply|Divide|Span)\s*\(")


def is_right(question: ClozeQuestion, answer: str) -> bool:
    if question.options:
        return answer == question.right_option
    return answer_key(answer) == answer_key(question.target)


def score_choices(questions: Sequence[ClozeQuestion], predictions: Sequence[Prediction]) -> Metrics:
    right, losses = [], []
    for question, prediction in zip(questions, predictions, strict=True):
        right.append(is_right(question, prediction["answer"]))
        losses.append(-math.log(max(prediction["probabilities"][question.answer], 10**-DIGITS)))
    return {
        "accuracy": 100 * fmean(right),
        "log_loss": fmean(losses),
        "partly_read": 100 * fmean("unread_tokens" in prediction for prediction in predictions),
    }


def score_open(questions: Sequence[ClozeQuestion], predictions: Sequence[Prediction]) -> Metrics:
    """A question counts under each operation that its own `calculation` has."""
    right, exact = [], []
    by_operation = collections.defaultdict(list)
    for question, prediction in zip(questions, predictions, strict=True):
        right.append(is_right(question, prediction["answer"]))
        exact.append(prediction["answer"] == question.target)
        for operation in set(_OPERATION.findall(question.calculation)):
            by_operation[operation].append(right[-1])
    return {
        "accuracy": 100 * fmean(right),
        "exact_match": 100 * fmean(exact),
        "by_operation": {
            operation: {"accuracy": 100 * fmean(marks), "examples": len(marks)}
            for operation, marks in sorted(by_operation.items())
        },
    }
