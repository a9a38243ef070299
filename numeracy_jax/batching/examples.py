"""Tokenised examples, and the store that lays them out as batches."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Int
from numpy.typing import ArrayLike

from numeracy_jax.errors import NumeracyError
from numeracy_jax.models.batch import Batch, Tokens

Integers = Sequence[int] | Int[np.ndarray, " n"]

_BLOCK = 4096  # examples that are held as Python objects at once


class Example(NamedTuple):
    """One input to the encoder, such as a sentence or a window. It is never split between rows.

    Attributes:
        ids: its tokens, the special ones included.
        reads: the indices in `ids` at which the head reads. Each becomes a slot of the batch.
        features: arrays with an entry for each read: labels, and any inputs of the head. All of a
            task's examples have the same keys and types. Floats become float32, the rest int32.
        sides: each token's token type id; by default 0.
        entities: each token's row of the entity table, from 1; by default none.
        parts: 0, 0, 1, 1, 2, ...: divides it into texts that don't attend to each other.
        note: whatever the task needs to decode it. No model sees this.
    """

    ids: Integers
    reads: Integers
    features: Mapping[str, ArrayLike]
    sides: Integers | None = None
    entities: Integers | None = None
    parts: Integers | None = None
    note: Any = None


class Layout(NamedTuple):
    """The shape of a batch."""

    rows: int
    length: int
    slots: int


class ExampleStore:
    """Examples end to end in a few flat arrays: compact, and collated without a Python loop."""

    def __init__(self, examples: Iterable[Example]):
        stream, blocks = iter(examples), []
        while block := list(itertools.islice(stream, _BLOCK)):
            blocks.append(_flatten(block))
        columns = {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}
        self.lengths, self.read_counts = columns.pop("lengths"), columns.pop("read_counts")
        self._reads = columns.pop("reads")
        self._tokens = {name: columns.pop(name) for name in Tokens._fields}
        self._features = {name.removeprefix("feature:"): column for name, column in columns.items()}
        self._token_starts, self._read_starts = _starts(self.lengths), _starts(self.read_counts)

    def __len__(self) -> int:
        return len(self.lengths)

    @property
    def longest_segment(self) -> int:
        return int(self._tokens["positions"].max()) + 1

    def collate(self, rows: Sequence[Sequence[int]], layout: Layout) -> Batch:
        """Lays out the examples that `rows` lists, and pads the rest. A row may be empty."""
        members = np.fromiter(itertools.chain.from_iterable(rows), np.int64)
        sizes = np.array([len(row) for row in rows], np.int64)
        row_of = np.repeat(np.arange(len(rows)), sizes)

        def before_in_row(counts: np.ndarray) -> np.ndarray:
            before = _starts(counts)
            return before - before[np.repeat(_starts(sizes), sizes)]

        def places(counts: np.ndarray, width: int) -> np.ndarray:
            """Where each token or read goes in the flattened batch."""
            return _ranges(row_of * width + before_in_row(counts), counts)

        def spread(values: np.ndarray, at: np.ndarray, width: int) -> Any:  # for a Batch
            grid = np.zeros((layout.rows * width, *values.shape[1:]), values.dtype)
            grid[at] = values
            return grid.reshape(layout.rows, width, *values.shape[1:])

        lengths, counts = self.lengths[members], self.read_counts[members]
        stored = _ranges(self._token_starts[members], lengths)
        tokens = {name: column[stored] for name, column in self._tokens.items()}
        part_counts = tokens["segments"][np.cumsum(lengths) - 1]
        tokens["segments"] += np.repeat(before_in_row(part_counts), lengths)
        token_places = places(lengths, layout.length)

        stored = _ranges(self._read_starts[members], counts)
        reads = self._reads[stored] + np.repeat(before_in_row(lengths).astype(np.int32), counts)
        owners = np.repeat(before_in_row(np.ones_like(counts)) + 1, counts)
        features = {name: column[stored] for name, column in self._features.items()}
        slots = places(counts, layout.slots)
        return Batch(
            Tokens(*(spread(column, token_places, layout.length) for column in tokens.values())),
            spread(reads, slots, layout.slots),
            spread(owners.astype(np.int32), slots, layout.slots),
            {name: spread(column, slots, layout.slots) for name, column in features.items()},
        )

    def slots_of(self, rows: Sequence[Sequence[int]]) -> Iterator[tuple[int, tuple[int, slice]]]:
        """Each example that `collate` placed, and the index of its slots in the batch."""
        for row, members in enumerate(rows):
            ends = itertools.accumulate(self.read_counts[list(members)].tolist(), initial=0)
            for member, (start, end) in zip(members, itertools.pairwise(ends), strict=True):
                yield member, (row, slice(start, end))


def _flatten(examples: list[Example]) -> dict[str, np.ndarray]:
    def joined(parts: Iterable[ArrayLike]) -> np.ndarray:
        column = np.concatenate(list(parts))
        if column.dtype.kind == "f":
            return column.astype(np.float32)
        narrowed = column.astype(np.int32)
        if (narrowed != column).any():
            raise NumeracyError("an example has an integer that needs over 32 bits: give a float")
        return narrowed

    def per_token(field: str) -> np.ndarray:
        given = [getattr(example, field) for example in examples]
        if all(values is None for values in given):
            return np.zeros(lengths.sum(), np.int32)
        return joined([0] * n if v is None else v for v, n in zip(given, lengths, strict=True))

    lengths = np.array([len(example.ids) for example in examples])
    segments = per_token("parts") + 1
    begins = np.diff(segments, prepend=0) != 0
    begins[_starts(lengths)] = True
    index = np.arange(len(segments), dtype=np.int32)
    segment_starts = np.maximum.accumulate(np.where(begins, index, 0))
    return {
        "lengths": lengths,
        "read_counts": np.array([len(example.reads) for example in examples]),
        "reads": joined(example.reads for example in examples),
        "segments": segments,
        "positions": index - segment_starts,
        **{field: per_token(field) for field in ("ids", "sides", "entities")},
        **{f"feature:{n}": joined(e.features[n] for e in examples) for n in examples[0].features},
    }


def _starts(counts: np.ndarray) -> np.ndarray:
    return np.cumsum(counts) - counts


def _ranges(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Every range(start, start + count), end to end."""
    return np.arange(counts.sum()) + np.repeat(starts - _starts(counts), counts)
