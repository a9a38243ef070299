import numpy as np
import pytest

from numeracy_jax.batching.examples import Example, ExampleStore
from numeracy_jax.batching.feed import Feed
from numeracy_jax.batching.packing import plan_training


@pytest.mark.parametrize(
    ("batch_size", "accumulation", "parts"), [(4, 1, 1), (4, 2, 2), (18, 1, 4), (18, 8, 8)]
)
def test_a_cpu_takes_a_large_batch_in_parts(batch_size, accumulation, parts):
    store = ExampleStore([Example([1] * 320, [0], {})] * 40)
    plan = plan_training(store, [np.arange(40)], batch_size, seed=0)
    feed = Feed(plan, batch_size, accumulation)
    assert feed.parts == parts
    assert feed.batch(0).reads.shape[1] % parts == 0
