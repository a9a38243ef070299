import numpy as np
import pytest

from numeracy_jax.reproduce.report.statistics import (
    Gain,
    mean_and_spread,
    paired_bootstrap,
    verdict,
)


def accuracy(*seeds):
    return np.array([[100.0 * np.asarray(right), np.ones(len(right))] for right in seeds])


def test_one_seed_has_no_spread():
    assert mean_and_spread([3.0]) == (3.0, None)
    assert mean_and_spread([1.0, 2.0, 3.0]) == (2.0, 1.0)


def test_the_interval_is_that_of_the_paired_differences():
    model, rival = np.arange(1000) < 550, (np.arange(1000) >= 20) & (np.arange(1000) < 520)
    error = 100 * np.std(model.astype(int) - rival) / np.sqrt(1000)
    gain = paired_bootstrap(accuracy(model), accuracy(rival))
    assert gain.estimate == pytest.approx(5)
    # Unpaired, the error would be three times as large.
    assert (gain.low, gain.high) == pytest.approx((5 - 1.96 * error, 5 + 1.96 * error), abs=0.15)
    assert gain == paired_bootstrap(accuracy(model), accuracy(rival))


def test_seeds_that_disagree_widen_the_interval():
    poor, fair, good = (np.arange(400) < right for right in (160, 200, 320))
    steady = paired_bootstrap(accuracy(*[np.arange(400) < 240] * 2), accuracy(fair))
    erratic = paired_bootstrap(accuracy(poor, good), accuracy(fair))
    assert steady.estimate == erratic.estimate == pytest.approx(10)
    assert erratic.low < 0 < steady.low


def test_a_metric_is_a_ratio_of_sums():
    model, rival = np.array([[[600.0, 0, 0], [6, 2, 0]]]), np.array([[[0.0, 200, 0], [6, 2, 0]]])
    assert paired_bootstrap(model, rival).estimate == pytest.approx(75 - 25)


def test_a_huge_error_of_both_models_does_not_hide_the_gain():
    model, rival = (np.array([[[1e68, *[miss] * 99], [1] * 100]]) for miss in (30.0, 10.0))
    gain = paired_bootstrap(model, rival)
    assert gain.estimate == pytest.approx(20 * 99 / 100)
    assert 19 < gain.low < gain.high <= 20


def test_a_shared_part_counts_where_the_wholes_differ():
    model, rival = np.array([[[200.0, 0], [2, 0]]]), np.array([[[200.0, 0], [2, 2]]])
    assert paired_bootstrap(model, rival).estimate == pytest.approx(100 - 50)


@pytest.mark.parametrize(
    ("low", "high", "bar", "published", "expected"),
    [
        (0.1, 2, 0, 1, "holds"),
        (-2, -0.1, 0, 1, "fails"),
        (-1, 2, 0, 1, "can't tell"),
        (0, 0, 0, None, "can't tell"),
        (-1, 0.5, 0, 1, "less than published"),
        (-4, -1, -5, -3, "holds"),
    ],
)
def test_verdicts_follow_from_the_interval(low, high, bar, published, expected):
    assert verdict(Gain((low + high) / 2, low, high), bar, published) == expected
