"""The spread over seeds, and how sure we can be that one model beats another."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float
from scipy import stats

RESAMPLES = 2000
CONFIDENCE = 0.95
FEW = 50  # examples that differ; resampling fewer gives too narrow an interval

Scores = Float[np.ndarray, "seeds 2 examples"]  # a metric is the sum of parts over that of wholes


class Gain(NamedTuple):
    estimate: float
    low: float
    high: float
    better: int  # the examples on which the model does better, on average over its seeds
    worse: int

    @property
    def exact_p(self) -> float | None:
        """The two-sided sign test, where few examples differ. For one seed it is McNemar's."""
        differing = self.better + self.worse
        if differing >= FEW:
            return None
        return stats.binomtest(self.better, differing).pvalue if differing else 1.0


def mean_and_spread(values: Sequence[float]) -> tuple[float, float | None]:
    """The sample standard deviation, which one seed doesn't have."""
    return statistics.fmean(values), statistics.stdev(values) if len(values) > 1 else None


def compare(model: Scores, rival: Scores, same_seeds: bool) -> Gain:
    """The difference between two models' means over seeds, on the same examples.

    Its interval joins two margins in quadrature: a paired bootstrap's over the examples, and
    Student's over the seeds, which are too few to resample. Runs with the same seed share their
    draw of the training data, so with `same_seeds` they are paired too.
    """
    ours, theirs = _metric(model.sum(-1)), _metric(rival.sum(-1))
    estimate = float(ours.mean() - theirs.mean())
    seeds = _margin(ours - theirs) if same_seeds else math.hypot(_margin(ours), _margin(theirs))
    low, high = _paired_bootstrap(model, rival)
    lead = (_metric(model).mean(0) - _metric(rival).mean(0)).round(9)
    return Gain(
        estimate,
        low=estimate - math.hypot(estimate - low, seeds),
        high=estimate + math.hypot(high - estimate, seeds),
        better=int((lead > 0).sum()),
        worse=int((lead < 0).sum()),
    )


def verdict(gain: Gain, bar: float, published: float | None) -> str:
    """On the claim that the gain is above `bar`. The exact test is of no gain, so of a bar of 0."""
    may_be_chance = bar == 0 and gain.exact_p is not None and gain.exact_p > 1 - CONFIDENCE
    if may_be_chance:
        return "can't tell"
    if gain.low > bar:
        return "holds"
    if gain.high < bar:
        return "fails"
    if published is not None and gain.high < published:
        return "less than published"
    return "can't tell"


def _paired_bootstrap(model: Scores, rival: Scores) -> Float[np.ndarray, " 2"]:
    random = np.random.RandomState(0)  # unlike a Generator, the same in every version of NumPy
    examples = model.shape[-1]
    gains = []
    for _ in range(RESAMPLES):
        counts = np.bincount(random.randint(examples, size=examples), minlength=examples)
        gains.append(_metric(model @ counts).mean() - _metric(rival @ counts).mean())
    return np.quantile(gains, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])


def _margin(values: Float[np.ndarray, " seeds"]) -> float:
    """Half the width of the mean's interval. One seed gives no estimate, and so adds nothing."""
    if len(values) == 1:
        return 0.0
    return float(stats.t.ppf((1 + CONFIDENCE) / 2, len(values) - 1) * stats.sem(values))


def _metric(sums: Float[np.ndarray, "seeds 2 ..."]) -> Float[np.ndarray, "seeds ..."]:
    return sums[:, 0] / np.maximum(sums[:, 1], 1)
