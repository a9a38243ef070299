"""Scores predictions of masked numbers."""

import collections
from collections.abc import Sequence
from typing import Any

import numpy as np

from numeracy_jax.tasks.fitb.numbers import MAGNITUDES, Number, log_scale, magnitude

TOP_KS = (1, 2, 5, 10)


def score_fillers(
    truths: Sequence[Number], rankings: Sequence[Sequence[Number]]
) -> dict[str, float]:
    pairs = list(zip(truths, rankings, strict=True))
    metrics = {}
    for k in TOP_KS:
        metrics[f"top_{k}"] = 100 * _mean([truth in ranked[:k] for truth, ranked in pairs])
    for k in TOP_KS:  # the paper's dist grows with k, so it is a sum over the top k
        distances = [sum(abs(guess - truth) for guess in ranked[:k]) for truth, ranked in pairs]
        metrics[f"dist_{k}"] = _mean(distances)
    return metrics | {"log_error": log_error(truths, [ranked[0] for ranked in rankings])}


def log_error(truths: Sequence[Number], guesses: Sequence[Number]) -> float:
    """The mean error in orders of magnitude."""
    return _mean([abs(log_scale(a) - log_scale(b)) for a, b in zip(truths, guesses, strict=True)])


def score_magnitudes(truths: Sequence[Number], guesses: Sequence[str]) -> dict[str, Any]:
    """Numeracy-600K's eight-class test. The macro mean is over the classes that occur."""
    labels = [MAGNITUDES[magnitude(truth)] for truth in truths]
    right = collections.Counter(a for a, b in zip(labels, guesses, strict=True) if a == b)
    occurring = collections.Counter([*labels, *guesses])
    return {
        "magnitude_micro_f1": 100 * right.total() / len(labels),
        "magnitude_macro_f1": 100 * _mean([2 * right[c] / n for c, n in occurring.items()]),
        "magnitude_shares": magnitude_shares(truths),
    }


def magnitude_shares(numbers: Sequence[Number]) -> dict[str, float]:
    counts = collections.Counter(MAGNITUDES[magnitude(number)] for number in numbers)
    return {name: 100 * counts[name] / len(numbers) for name in MAGNITUDES}


def area_under_curve(negatives: Sequence[float], positives: Sequence[float]) -> float:
    """The probability that a positive outscores a negative, with a tie counting half."""
    ordered = np.sort(negatives)
    beaten = ordered.searchsorted(positives, "left") + ordered.searchsorted(positives, "right")
    return float(beaten.sum() / max(2 * len(negatives) * len(positives), 1))


def _mean(values: Sequence[float]) -> float:
    return sum(values) / len(values)
