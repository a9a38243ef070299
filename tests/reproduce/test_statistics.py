import numpy as np
import pytest
from scipy import stats

from numeracy_jax.reproduce.report.statistics import Gain, compare, mean_and_spread, verdict


def accuracy(*seeds):
    return np.array([[100.0 * np.asarray(right), np.ones(len(right))] for right in seeds])


def test_one_seed_has_no_spread():
    assert mean_and_spread([3.0]) == (3.0, None)
    assert mean_and_spread([1.0, 2.0, 3.0]) == (2.0, 1.0)


def test_the_interval_is_that_of_the_paired_differences():
    model, rival = np.arange(1000) < 550, (np.arange(1000) >= 20) & (np.arange(1000) < 520)
    error = 100 * np.std(model.astype(int) - rival) / np.sqrt(1000)
    gain = compare(accuracy(model), accuracy(rival), same_seeds=False)
    assert gain.estimate == pytest.approx(5)
    # Unpaired, the error would be three times as large.
    assert (gain.low, gain.high) == pytest.approx((5 - 1.96 * error, 5 + 1.96 * error), abs=0.15)
    assert gain == compare(accuracy(model), accuracy(rival), same_seeds=False)


def test_seeds_that_disagree_widen_the_interval():
    poor, fair, good = (np.arange(400) < right for right in (160, 200, 320))
    steady = compare(accuracy(*[np.arange(400) < 240] * 2), accuracy(fair), same_seeds=False)
    erratic = compare(accuracy(poor, good), accuracy(fair), same_seeds=False)
    assert steady.estimate == erratic.estimate == pytest.approx(10)
    assert erratic.low < 0 < steady.low


def test_a_metric_is_a_ratio_of_sums():
    model, rival = np.array([[[600.0, 0, 0], [6, 2, 0]]]), np.array([[[0.0, 200, 0], [6, 2, 0]]])
    assert compare(model, rival, same_seeds=False).estimate == pytest.approx(75 - 25)


def test_seeds_add_students_margin_and_are_paired_where_they_are_the_same():
    # Every example scores alike, so that resampling them adds nothing.
    ours, theirs = [0.52, 0.63, 0.74], [0.5, 0.6, 0.7]
    model, rival = (accuracy(*([score] * 60 for score in seeds)) for seeds in (ours, theirs))
    paired = compare(model, rival, same_seeds=True)
    expected = stats.ttest_rel(ours, theirs).confidence_interval()
    assert (paired.low, paired.high) == pytest.approx((100 * expected.low, 100 * expected.high))
    assert compare(model, rival, same_seeds=False).low < 0 < paired.low


@pytest.mark.parametrize(("worse", "p", "expected"), [(7, 18, "can't tell"), (8, 10, "fails")])
def test_few_differing_examples_need_the_exact_test_too(worse, p, expected):
    model, rival = np.arange(1500) > worse, np.arange(1500) > 0
    model[0] = True
    gain = compare(accuracy(model), accuracy(rival), same_seeds=True)
    assert (gain.better, gain.worse) == (1, worse)
    assert gain.exact_p == pytest.approx(p / 256)  # McNemar's: 2 (1 + n) / 2 ** n, of n that differ
    assert gain.high < 0
    assert verdict(gain, 0, None) == expected


def test_a_shared_part_counts_where_the_wholes_differ():
    model, rival = np.array([[[200.0, 0], [2, 0]]]), np.array([[[200.0, 0], [2, 2]]])
    assert compare(model, rival, same_seeds=False).estimate == pytest.approx(100 - 50)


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
    assert verdict(Gain((low + high) / 2, low, high, 90, 90), bar, published) == expected
