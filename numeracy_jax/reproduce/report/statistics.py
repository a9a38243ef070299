"""The spread over seeds, and how sure we can be that one model beats another."""

import statistics
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

RESAMPLES = 2000
CONFIDENCE = 95

Scores = Float[np.ndarray, "seeds 2 examples"]  # a metric is the sum of parts over that of wholes


class Gain(NamedTuple):
    estimate: float
    low: float
    high: float


def mean_and_spread(values: Sequence[float]) -> tuple[float, float | None]:
    """The sample standard deviation, which one seed doesn't have."""
    return statistics.fmean(values), statistics.stdev(values) if len(values) > 1 else None


def paired_bootstrap(scores: Scores, rival: Scores) -> Gain:
    """The difference between two models' means over seeds, with its percentile interval.

    Each resample draws the same examples for both models, and each model's seeds on their own.
    """
    random = np.random.RandomState(0)  # unlike a Generator, the same in every version of NumPy
    examples = scores.shape[-1]
    scores, rival = _without_shared_parts(scores, rival)

    def resampled(model: Scores, counts: np.ndarray) -> float:
        return _metric(model @ counts)[random.randint(len(model), size=len(model))].mean()

    gains = []
    for _ in range(RESAMPLES):
        counts = np.bincount(random.randint(examples, size=examples), minlength=examples)
        gains.append(resampled(scores, counts) - resampled(rival, counts))
    low, high = np.percentile(gains, [50 - CONFIDENCE / 2, 50 + CONFIDENCE / 2])
    estimate = _metric(scores.sum(-1)).mean() - _metric(rival.sum(-1)).mean()
    return Gain(float(estimate), float(low), float(high))


def verdict(gain: Gain, bar: float, published: float | None) -> str:
    """On the claim that the gain is above `bar`."""
    if gain.low > bar:
        return "holds"
    if gain.high < bar:
        return "fails"
    if published is not None and gain.high < published:
        return "less than published"
    return "can't tell"


def _without_shared_parts(scores: Scores, rival: Scores) -> tuple[Scores, Scores]:
    """Leaves the gain as it is, and keeps a huge error that all runs make from rounding it away."""
    parts, wholes = np.concatenate([scores, rival]).swapaxes(0, 1)
    if (wholes != wholes[0]).any():  # then a shared part doesn't cancel
        return scores, rival
    shared = np.stack([parts.min(0), np.zeros_like(wholes[0])])
    return scores - shared, rival - shared


def _metric(sums: Float[np.ndarray, "seeds 2"]) -> Float[np.ndarray, " seeds"]:
    return sums[:, 0] / np.maximum(sums[:, 1], 1)
