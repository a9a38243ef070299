"""Gives each device its rows of a step's batch, prepared ahead of time."""

import concurrent.futures
import math
from collections.abc import Iterator
from operator import itemgetter

import jax

from numeracy_jax.batching.packing import Plan
from numeracy_jax.models.batch import Batch
from numeracy_jax.parallel import devices

_BLOCK = 16  # steps that are collated at once, since NumPy's cost is by the call
_CPU_PART_TOKENS = 1280  # about the fewest that keep matrix products at their full rate


class Feed:
    """Pads a batch with empty rows until the devices can share it evenly.

    Attributes:
        device_rows: the rows that each device takes in a step.
        parts: in how many parts it takes them, adding up their gradients.
        idle_share: the share of all devices' rows that are only that padding.
    """

    def __init__(self, plan: Plan, accumulation: int, is_cpu: bool, device_count: int):
        self._plan = plan
        rows = math.ceil(plan.layout.rows / device_count)
        self.parts = min(accumulation, rows)
        self.device_rows = math.ceil(rows / self.parts) * self.parts
        self.idle_share = 1 - plan.layout.rows / (self.device_rows * device_count)
        if is_cpu:  # small parts stay in the cache, and save memory
            most = self.device_rows * plan.layout.length // _CPU_PART_TOKENS
            divisors = [n for n in range(1, most + 1) if self.device_rows % n == 0]
            self.parts = max([self.parts, *divisors])

    def batch(self, step: int) -> Batch:
        return self._collate(range(step, step + 1))[0]

    def batches(self, steps: range) -> Iterator[Batch]:
        with concurrent.futures.ThreadPoolExecutor(1) as pool:
            ahead = pool.submit(self._collate, steps[:_BLOCK])
            for start in range(_BLOCK, len(steps), _BLOCK):
                ready = ahead.result()
                ahead = pool.submit(self._collate, steps[start : start + _BLOCK])
                yield from ready
            yield from ahead.result()

    def _collate(self, steps: range) -> list[Batch]:
        host_rows = self.device_rows * jax.local_device_count()
        rows = []
        for step in steps:
            share = self._plan.rows_at(step)[jax.process_index() :: jax.process_count()]
            rows += share + [[]] * (host_rows - len(share))
        block = self._plan.store.collate(rows, self._plan.layout._replace(rows=len(rows)))
        batches = []
        for start in range(0, len(rows), host_rows):
            batch = jax.tree.map(itemgetter(slice(start, start + host_rows)), block)
            batches.append(devices.split_rows(batch))
        return batches
