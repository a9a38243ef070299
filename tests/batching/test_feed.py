import jax
import numpy as np
import pytest

from numeracy_jax.batching.examples import Example, ExampleStore
from numeracy_jax.batching.feed import Feed
from numeracy_jax.batching.packing import plan_training


def plan_of(batch_size, examples=40):
    store = ExampleStore(Example([index + 1] * 320, [0], {}) for index in range(examples))
    return plan_training(store, [np.arange(examples)], batch_size, seed=0)


@pytest.mark.parametrize(
    ("batch_size", "accumulation", "parts"), [(4, 1, 1), (4, 2, 2), (18, 1, 4), (18, 8, 8)]
)
def test_a_cpu_takes_a_large_batch_in_parts(batch_size, accumulation, parts):
    feed = Feed(plan_of(batch_size), accumulation, is_cpu=True, device_count=1)
    assert feed.parts == parts
    assert feed.batch(0).reads.shape[1] % parts == 0


@pytest.mark.parametrize(
    ("devices", "device_rows", "idle_share"),
    [(1, 4, 0), (3, 2, 1 / 3), (4, 1, 0), (64, 1, 15 / 16)],
)
def test_any_number_of_devices_share_the_rows(devices, device_rows, idle_share):
    plan = plan_of(4)
    feed = Feed(plan, accumulation=4, is_cpu=False, device_count=devices)
    assert (plan.layout.rows, feed.device_rows) == (4, device_rows)
    assert feed.idle_share == pytest.approx(idle_share)


@pytest.mark.parametrize("first", [0, 3, 36])
def test_the_batches_are_the_plans(first):
    plan = plan_of(4, examples=147)
    steps = range(first, plan.steps)
    batches = Feed(plan, 1, is_cpu=False, device_count=1).batches(steps)
    for step, batch in zip(steps, batches, strict=True):
        np.testing.assert_equal(jax.tree.map(lambda x: x[0], batch), plan.batch(step))
