import collections
import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from numeracy_jax.batching.examples import Example, ExampleStore, Layout
from numeracy_jax.batching.packing import pack, plan_training, slots_needed

LENGTHS = {
    "titles": lambda random: random.gamma(8, 2, 2000) + 3,
    "sentences": lambda random: np.minimum(random.lognormal(3.4, 0.6, 2000) + 3, 128),
    "paragraphs": lambda random: np.minimum(random.lognormal(5.1, 0.4, 2000), 320),
    "all alike": lambda random: np.full(2000, 100),
}


def store_of(kind):
    lengths = LENGTHS[kind](np.random.default_rng(0)).astype(int)
    return ExampleStore(Example(np.ones(length), [0], {}) for length in lengths)


@st.composite
def examples(draw):
    ids = draw(st.lists(st.integers(1, 99), min_size=1, max_size=8))
    reads = draw(st.lists(st.integers(0, len(ids) - 1), min_size=1, max_size=10))
    per_token = st.lists(st.integers(0, 1), min_size=len(ids), max_size=len(ids))
    sides, entities, cuts = (draw(st.none() | per_token) for _ in range(3))
    parts = cuts and list(itertools.accumulate(cuts[1:], initial=0))
    features = {"label": [read + 1 for read in reads], "pair": [[read, 0.5] for read in reads]}
    return Example(ids, reads, features, sides, entities, parts)


@settings(max_examples=60, deadline=None)
@given(st.lists(st.integers(1, 20), max_size=40), st.integers(20, 50))
def test_every_example_lands_in_one_row_that_it_fits(lengths, row_length):
    rows = pack(np.arange(len(lengths)), np.array(lengths, int), row_length)
    assert sorted(itertools.chain(*rows)) == list(range(len(lengths)))
    assert all(0 < sum(lengths[member] for member in row) <= row_length for row in rows)


@settings(max_examples=40, deadline=None)
@given(st.lists(examples(), min_size=1, max_size=6), st.integers(8, 24))
def test_a_batch_holds_just_what_its_examples_held(given_examples, length):
    store = ExampleStore(given_examples)
    rows = pack(np.arange(len(store)), store.lengths, length)
    batch = store.collate(rows, Layout(len(rows) + 1, length, slots_needed(store, rows, length)))
    slots = dict(store.slots_of(rows))
    for row, members in enumerate(rows):
        start, segments = 0, 0
        for owner, member in enumerate(members, 1):
            example = given_examples[member]
            zeros = [0] * len(example.ids)
            parts = example.parts or zeros
            assert [
                column[row, start : start + len(zeros)].tolist() for column in batch.tokens
            ] == [
                example.ids,
                [segments + part + 1 for part in parts],
                [index - parts.index(part) for index, part in enumerate(parts)],
                example.sides or zeros,
                example.entities or zeros,
            ]
            assert (batch.reads[slots[member]] - start).tolist() == example.reads
            assert (batch.owners[slots[member]] == owner).all()
            assert {
                n: x[slots[member]].tolist() for n, x in batch.features.items()
            } == example.features
            start, segments = start + len(zeros), segments + parts[-1] + 1
    assert np.count_nonzero(batch.tokens.segments) == store.lengths.sum()
    assert batch.filled.sum() == store.read_counts.sum()


def test_a_host_with_no_rows_gets_a_batch_of_padding():
    batch = ExampleStore([Example([5], [0], {"label": [1]})]).collate([], Layout(2, 4, 3))
    assert (batch.tokens.segments.shape, batch.features["label"].shape) == ((2, 4), (2, 3))
    assert not batch.filled.any()


@pytest.mark.parametrize("batch_size", [16, 32, 256])
@pytest.mark.parametrize("kind", LENGTHS)
def test_rows_are_full_and_batches_of_the_size_asked(kind, batch_size):
    store = store_of(kind)
    plan = plan_training(store, [np.arange(len(store))] * 2, batch_size, seed=0)
    assert set(collections.Counter(itertools.chain(*plan.rows)).values()) == {2}
    assert sum(map(plan.tokens_at, range(plan.steps))) == 2 * store.lengths.sum()
    assert 2 * store.lengths.sum() >= 0.9 * len(plan.rows) * plan.layout.length
    mean_size = 2 * len(store) / len(plan.rows) * plan.layout.rows
    assert mean_size == pytest.approx(batch_size, rel=0.1)


def test_the_seed_decides_the_batches_and_each_epoch_differs():
    store = store_of("sentences")
    one, again, other = (
        plan_training(store, [np.arange(200)] * 2, 16, seed).rows for seed in (0, 0, 1)
    )
    assert one == again != other
    assert one[: len(one) // 2] != one[len(one) // 2 :]


@pytest.mark.parametrize("batch_size", [32, 256])
@pytest.mark.parametrize("kind", LENGTHS)
def test_a_tpus_rows_and_slots_fill_its_tiles(kind, batch_size):
    store = store_of(kind)
    plan = plan_training(store, [np.arange(len(store))], batch_size, seed=0, is_tpu=True)
    assert (plan.layout.length % 128, plan.layout.slots % 8) == (0, 0)
    assert sorted(itertools.chain(*plan.rows)) == list(range(len(store)))
    mean_size = len(store) / len(plan.rows) * plan.layout.rows
    assert mean_size == pytest.approx(batch_size, rel=0.1)


def test_rows_are_not_made_longer_in_vain():
    store = ExampleStore([Example([1] * 320, [0], {})] * 40)  # no shape fills well at this size
    assert plan_training(store, [np.arange(40)], 18, seed=0).layout.length < 2 * 320
