"""Runs a task's model on records: encode, pack, step, decode."""

import collections
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import jax
import numpy as np

from numeracy_jax.batching.examples import Example, ExampleStore, Layout
from numeracy_jax.batching.packing import Indices, next_power_of_two, pack, slots_needed
from numeracy_jax.errors import NumeracyError
from numeracy_jax.models.batch import Batch, Outputs, Params
from numeracy_jax.models.encoder import round_kernels
from numeracy_jax.parallel import devices, hosts
from numeracy_jax.tasks.task import ExampleOutputs, Metrics, Prediction, Task

Rows = list[list[int]]  # the examples in each row of a batch

_CHUNK = 2048  # records encoded at a time, which bounds memory
_GROUP = 4096  # examples packed at a time
_WORTH_A_SHAPE = 16  # batches, which pay for a compilation
_ROW_LENGTHS = (64, 128, 192, 256, 320, 384)  # few shapes mean few compilations


class Runner:
    def __init__(self, task: Task[Any, Any]):
        self.task = task
        self._step = devices.across_local_devices(self.forward)
        # A CPU is fastest while a batch stays in its cache, and an accelerator when it is full.
        is_cpu = jax.default_backend() == "cpu"
        self._device_tokens = 1024 if is_cpu else 16384
        # Attention spans a whole row, which costs a CPU more than padding a paragraph does.
        self._short_rows = range(64, _ROW_LENGTHS[-1], 32) if is_cpu else _ROW_LENGTHS[:1]

    def forward(self, params: Params, batch: Batch) -> Outputs:
        return self.task.apply(params, batch)

    def replicate(self, params: Params) -> Params:
        return devices.replicate(round_kernels(params, self.task.backbone.config.dtype))

    def evaluate(self, params: Params, records: Sequence[Any]) -> Metrics:
        if not records:
            raise NumeracyError(f"the data has no records that {self.task.name} can use")
        return self.score(records, self.predict_together(params, records))

    def score(self, records: Sequence[Any], predictions: Sequence[Prediction]) -> Metrics:
        return self.task.score(records, predictions) | {"examples": len(records)}

    def predict_together(self, params: Params, records: Sequence[Any]) -> list[Prediction]:
        """Predicts for each record once, with the work shared among the hosts."""
        replicated = self.replicate(params)
        return hosts.share_out(lambda share: self.predict(replicated, share), records, Prediction)

    def predict(
        self, replicated: Params, records: Sequence[Any], top_k: int | None = None
    ) -> list[Prediction]:
        predictions = []
        for start in range(0, len(records), _CHUNK):
            chunk = records[start : start + _CHUNK]
            encoded = list(self.task.encode(chunk, training=False))
            outputs = self._read_lazily(replicated, list(itertools.chain.from_iterable(encoded)))
            for record, examples in zip(chunk, encoded, strict=True):
                record_outputs = list(itertools.islice(outputs, len(examples)))
                predictions.append(self.task.decode(record, examples, record_outputs, top_k))
        return predictions

    def read(self, replicated: Params, examples: list[Example]) -> list[ExampleOutputs]:
        """The model's outputs for each example."""
        if not examples:
            return []
        store = self.task.store(examples)
        by_example: list[ExampleOutputs] = [{}] * len(store)
        for rows, outputs in self._run(replicated, store):
            suspects = [name for name, values in outputs.items() if np.isnan(values).any()]
            for member, slots in store.slots_of(rows):
                by_example[member] = {name: x[slots].copy() for name, x in outputs.items()}
                if any(np.isnan(by_example[member][name]).any() for name in suspects):
                    raise NumeracyError("the model's outputs aren't finite: its training diverged")
        return by_example

    def _read_lazily(self, replicated: Params, examples: list[Example]) -> Iterator[ExampleOutputs]:
        """Outputs can be far larger than the predictions that are made from them."""
        for start in range(0, len(examples), _GROUP):
            yield from self.read(replicated, examples[start : start + _GROUP])

    def _run(self, replicated: Params, store: ExampleStore) -> Iterator[tuple[Rows, Any]]:
        """Stays one batch ahead, so that the devices are busy while the caller unpacks."""
        launched: collections.deque[tuple[Rows, Outputs]] = collections.deque()
        for rows, layout in self._batches(store):
            batch = devices.split_rows(store.collate(rows, layout))
            launched.append((rows, self._step(replicated, batch)))
            if len(launched) > 1:
                earlier_rows, outputs = launched.popleft()
                yield earlier_rows, devices.join_rows(outputs)
        for rows, outputs in launched:
            yield rows, devices.join_rows(outputs)

    def _batches(self, store: ExampleStore) -> Iterator[tuple[Rows, Layout]]:
        for members, length in self._by_row_length(store.lengths):
            rows = pack(members, store.lengths, length)
            count = jax.local_device_count()
            if len(rows) > count:
                count *= max(1, self._device_tokens // length)
            layout = Layout(count, length, slots_needed(store, rows, length))
            for start in range(0, len(rows), count):
                yield rows[start : start + count], layout

    def _by_row_length(self, lengths: Indices) -> Iterator[tuple[Indices, int]]:
        """Short examples go in short rows, unless they are too few to be worth a shape."""
        is_waiting = np.ones(len(lengths), bool)
        for length in self._short_rows:
            fits = is_waiting & (lengths <= length)
            if lengths[fits].sum() >= _WORTH_A_SHAPE * self._device_tokens:
                yield np.flatnonzero(fits), length
                is_waiting &= ~fits
        if is_waiting.any():
            longest = int(lengths[is_waiting].max())
            length = next((n for n in _ROW_LENGTHS if n >= longest), next_power_of_two(longest))
            yield np.flatnonzero(is_waiting), length
