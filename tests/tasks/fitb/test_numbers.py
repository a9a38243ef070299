import itertools
import math
import random

import numpy as np
import pytest

from numeracy_jax.tasks.fitb import metrics as fitb_metrics
from numeracy_jax.tasks.fitb.numbers import MAGNITUDES, NumberSpace, magnitude, shape_of, shifted


@pytest.mark.parametrize(
    ("number", "name"),
    [
        (0, "decimal"),
        (0.99, "decimal"),
        (1, "1"),
        (9.9, "1"),
        (-10, "2"),
        (999_999, "6"),
        (10**6, ">6"),
    ],
)
def test_magnitudes_follow_the_poster(number, name):
    assert MAGNITUDES[magnitude(number)] == name


def test_shifting_is_exact():
    assert [shifted(n, -1) for n in (3, 30, 0.7)] == [0.3, 3, 0.07]
    assert shifted(10**40 + 1, 1) == 10**41 + 10


@pytest.mark.parametrize("digits", [1, 2, 3, 4])
def test_the_numbers_of_a_shape_share_all_its_probability(digits):
    written = ("7" + "".join(rest) for rest in itertools.product("0123456789", repeat=digits - 1))
    numbers = [
        sign * float(f"{w[0]}.{w[1:]}e2") for w in written if w[-1] != "0" for sign in (1, -1)
    ]
    shapes, log_shares = zip(*map(shape_of, numbers), strict=True)
    assert set(shapes) == {(2, 7, digits)}
    assert sum(map(math.exp, log_shares)) == pytest.approx(1)


def test_the_outermost_shape_holds_everything_beyond_it():
    total = sum(math.exp(shape_of(s * 10**power)[1]) for power in range(12, 60) for s in (1, -1))
    assert total == pytest.approx(1)


def test_only_an_open_space_scores_an_unlisted_number():
    for is_open in (False, True):
        space = NumberSpace([1, 2, 2.5], is_open)
        uniform = np.full(space.size, -math.log(space.size))
        assert math.isfinite(space.log_probability(uniform, 1.875)) == is_open


def test_ranking_agrees_with_scoring_each_number():
    space = NumberSpace([0, 0.5, 1, 2, 7, 10, 2012], is_open=True)
    probabilities = np.random.default_rng(0).dirichlet(np.ones(space.size))
    each = {n: math.exp(space.log_probability(np.log(probabilities), n)) for n in space.listed}
    ranked = space.ranked(probabilities, 5)
    assert [n for n, _ in ranked] == sorted(each, key=each.get, reverse=True)[:5]
    assert dict(ranked) == pytest.approx({n: each[n] for n, _ in ranked})


def test_top_k_and_dist_on_a_worked_example():
    metrics = fitb_metrics.score_fillers([9, 99], [[9, 11, 0], [999, 99, 100]])
    assert (metrics["top_1"], metrics["top_2"]) == (50, 100)
    assert (metrics["dist_1"], metrics["dist_2"], metrics["dist_5"]) == (450, 451, 456)
    assert metrics["log_error"] == pytest.approx(0.5)


def test_magnitude_f1_on_a_worked_example():
    metrics = fitb_metrics.score_magnitudes([1, 2, 3, 50], ["1", "1", "2", "2"])
    assert metrics["magnitude_micro_f1"] == 75
    assert metrics["magnitude_macro_f1"] == pytest.approx(100 * (4 / 5 + 2 / 3) / 2)


def test_area_under_curve_counts_pairs():
    draw = random.Random(0)
    low, high = (
        [draw.choice([*range(9), math.inf]) + shift for _ in range(40)] for shift in (0, 2)
    )
    wins = sum((b > a) + (b == a) / 2 for a in low for b in high)
    assert fitb_metrics.area_under_curve(low, high) == pytest.approx(wins / 1600)
