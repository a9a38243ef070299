"""Gives each device its rows of a step's batch, prepared ahead of time."""

import collections
import concurrent.futures
import math
from collections.abc import Iterator

import jax

from numeracy_jax.batching.packing import Plan
from numeracy_jax.errors import NumeracyError
from numeracy_jax.models.batch import Batch
from numeracy_jax.parallel import devices

_AHEAD = 4
_CPU_PART_TOKENS = 1280  # about the fewest that keep matrix products at their full rate


class Feed:
    def __init__(self, plan: Plan, batch_size: int, accumulation: int):
        shares = jax.device_count() * accumulation
        if plan.layout.rows < shares:
            enough = plan.batch_size_for(shares)
            advice = (
                f"use train.batch_size={enough}" if enough else "the data is too small for them"
            )
            raise NumeracyError(
                f"train.batch_size={batch_size} packs into {plan.layout.rows} rows, too"
                f" few for {jax.device_count()} devices and train.accumulation="
                f"{accumulation}: {advice}"
            )
        self._plan = plan
        self._host_rows = math.ceil(plan.layout.rows / shares) * shares // jax.process_count()
        self.parts = accumulation  # in which each device takes its rows
        if jax.default_backend() == "cpu":  # small parts stay in the cache, and save memory
            rows = self._host_rows // jax.local_device_count()
            most = min(rows, rows * plan.layout.length // _CPU_PART_TOKENS)
            self.parts = max([self.parts, *(n for n in range(1, most + 1) if rows % n == 0)])

    def batch(self, step: int) -> Batch:
        share = self._plan.batch(step, jax.process_index(), jax.process_count(), self._host_rows)
        return devices.split_rows(share)

    def batches(self, steps: range) -> Iterator[Batch]:
        with concurrent.futures.ThreadPoolExecutor(1) as pool:
            ready = collections.deque(pool.submit(self.batch, step) for step in steps[:_AHEAD])
            for step in steps[_AHEAD:]:
                ready.append(pool.submit(self.batch, step))
                yield ready.popleft().result()
            yield from (future.result() for future in ready)
