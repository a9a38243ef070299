"""Decides which examples share a row, and which rows share a batch."""

import bisect
import collections
import dataclasses
import itertools
import math
from collections.abc import Sequence

import numpy as np
from jaxtyping import Int

from numeracy_jax.batching.examples import ExampleStore, Layout
from numeracy_jax.models.batch import Batch

Indices = Int[np.ndarray, " examples"]

_GOOD_FILL = 0.93  # the share of real tokens at which we stop trying longer rows
_WORTH_LONGER_ROWS = 0.02  # a gain in that share
_SHORTEST_ROW = 64
_TPU_TILE = 128


def pack(members: Indices, lengths: Indices, row_length: int) -> list[list[int]]:
    """Fills row after row, always with the longest example that still fits."""
    waiting = collections.defaultdict(list)
    for member, length in zip(members.tolist(), lengths[members].tolist(), strict=True):
        waiting[length].append(member)
    available = sorted(waiting)
    if available and available[-1] > row_length:
        raise ValueError(f"an example of {available[-1]} tokens won't fit a row of {row_length}")
    rows = []
    while available:
        row, room = [], row_length
        while fitting := bisect.bisect_right(available, room):
            length = available[fitting - 1]
            row.append(waiting[length].pop())
            room -= length
            if not waiting[length]:
                del available[fitting - 1]
        rows.append(row)
    return rows


def slots_needed(store: ExampleStore, rows: Sequence[Sequence[int]], row_length: int) -> int:
    """Rounded up, so that other data and other seeds reuse the compiled step."""
    counts = store.read_counts.tolist()
    most = max(sum(counts[member] for member in row) for row in rows)
    rounded = max(8, next_power_of_two(most))
    return min(rounded, row_length) if most <= row_length else rounded


def next_power_of_two(n: int) -> int:
    return 1 << max(n - 1, 0).bit_length()


@dataclasses.dataclass(frozen=True)
class Plan:
    """Every batch of a training run, decided before its first step.

    It depends on the seed and the kind of hardware, but not on how many devices there are: they
    only divide a step's rows. So a run's place in its data is just its step.

    Attributes:
        store: the examples.
        rows: the examples of each row, epoch after epoch. A step takes the next `layout.rows`.
        layout: the shape of every batch.
        epoch_ends: the step that finishes each epoch.
    """

    store: ExampleStore
    rows: list[list[int]]
    layout: Layout
    epoch_ends: list[int]

    @property
    def steps(self) -> int:
        return math.ceil(len(self.rows) / self.layout.rows)

    def rows_at(self, step: int) -> list[list[int]]:
        return self.rows[step * self.layout.rows : (step + 1) * self.layout.rows]

    def tokens_at(self, step: int) -> int:
        """The real ones, without padding."""
        members = list(itertools.chain.from_iterable(self.rows_at(step)))
        return int(self.store.lengths[members].sum())

    def batch(self, step: int) -> Batch:
        return self.store.collate(self.rows_at(step), self.layout)


def plan_training(
    store: ExampleStore,
    epochs: Sequence[Indices],
    batch_size: int,
    seed: int,
    is_tpu: bool = False,
) -> Plan:
    """Packs and shuffles each epoch's examples, for batches of `batch_size` on average."""
    random = np.random.default_rng(seed)
    choose_shape = _choose_tiled_shape if is_tpu else _choose_shape
    batch_rows, row_length = choose_shape(store.lengths, np.concatenate(epochs), batch_size)
    rows, ends = [], []
    for members in epochs:
        packed = pack(random.permutation(members), store.lengths, row_length)
        rows += [packed[index] for index in random.permutation(len(packed))]
        ends.append(math.ceil(len(rows) / batch_rows))
    layout = Layout(batch_rows, row_length, slots_needed(store, rows, row_length))
    return Plan(store, rows, layout, ends)


def _choose_shape(lengths: Indices, members: Indices, batch_size: int) -> tuple[int, int]:
    """The shortest rows that pack well, since attention costs the square of their length."""
    shortest = max(int(lengths[members].max()), _SHORTEST_ROW)
    trial = _trial(members)
    batch_tokens = lengths[trial].mean() * min(batch_size, len(members))
    most_rows = max(1, int(batch_tokens / _GOOD_FILL / shortest))
    granule = _round_count_of_rows(most_rows)
    best_fill = 0.0
    for rows in range(most_rows // granule * granule, 0, -granule):
        needed = max(batch_tokens / rows / 0.98, lengths[members].max())
        step = 8 if needed > 128 else 4  # rounding a short row further would swell the batch
        length = math.ceil(needed / step) * step
        fill = _fill(trial, lengths, length)
        if fill >= _GOOD_FILL:
            return rows, length
        if fill > best_fill + _WORTH_LONGER_ROWS:
            best_fill, best = fill, (rows, length)
    return best


def _round_count_of_rows(most_rows: int) -> int:
    """A count of rows that is a multiple of this divides evenly among a few devices."""
    if most_rows < 4:
        return 1
    return max(4, next_power_of_two(most_rows) // 8)


def _choose_tiled_shape(lengths: Indices, members: Indices, batch_size: int) -> tuple[int, int]:
    """Rows that fill a TPU's tiles. Their slots, a power of two or the row's length, do too."""
    trial = _trial(members)
    batch_tokens = lengths[trial].mean() * min(batch_size, len(members))
    length = math.ceil(lengths[members].max() / _TPU_TILE) * _TPU_TILE
    fill, longer_fill = (_fill(trial, lengths, n) for n in (length, length + _TPU_TILE))
    if fill < _GOOD_FILL and longer_fill > fill + _WORTH_LONGER_ROWS:
        length, fill = length + _TPU_TILE, longer_fill
    return max(1, round(batch_tokens / fill / length)), length


def _trial(members: Indices) -> Indices:
    """Enough examples to judge a shape by."""
    return np.random.default_rng(0).permutation(members)[:20_000]


def _fill(members: Indices, lengths: Indices, row_length: int) -> float:
    return lengths[members].sum() / (row_length * len(pack(members, lengths, row_length)))
