"""Turns a run's training records into its plan of batches."""

import dataclasses
import itertools
import logging
from collections.abc import Iterator
from typing import Any

import numpy as np
from etils import epath

from numeracy_jax.batching.examples import Example, ExampleStore
from numeracy_jax.batching.packing import Indices, Plan, plan_training
from numeracy_jax.errors import NumeracyError
from numeracy_jax.experiments.config import RunSettings
from numeracy_jax.experiments.datasets import Datasets
from numeracy_jax.tasks.task import Task
from numeracy_jax.training.plan_file import PLAN, read_plan

_log = logging.getLogger(__name__)

_CHUNK = 8192  # records encoded at a time, which bounds memory


def plan_run(
    task: Task[Any, Any],
    datasets: Datasets,
    settings: RunSettings,
    is_tpu: bool = False,
    workdir: epath.Path | None = None,
) -> Plan:
    """The plan that the run in `workdir` began with, or else a new one."""
    store, counts = _encode(task, datasets.pretrain + datasets.train)
    if workdir is None:
        return _new_plan(task, store, counts, len(datasets.pretrain), settings, is_tpu)
    is_recorded, (step, is_last) = (workdir / PLAN).exists(), _last_checkpoint(workdir)
    if is_recorded:
        if recorded := read_plan(workdir, store):
            return recorded
        _log.warning("This release makes other examples of the data, so the batches are new.")
    elif step:
        is_tpu = False  # a run that recorded no plan had the same one on all hardware
    plan = _new_plan(task, store, counts, len(datasets.pretrain), settings, is_tpu)
    return _with_steps(plan, step if is_last else max(plan.steps, step + 1))


def _new_plan(
    task: Task[Any, Any],
    store: ExampleStore,
    counts: Indices,  # of each record's examples; the records for pretraining come first
    pretrain_records: int,
    settings: RunSettings,
    is_tpu: bool,
) -> Plan:
    firsts = np.cumsum(counts) - counts
    record_of = np.repeat(np.arange(len(counts)), counts)
    phases = np.random.default_rng(settings.seed).integers(1 << 30, size=len(counts))

    def epoch(records: Indices, number: int) -> Indices:
        if not task.one_example_an_epoch:
            return np.flatnonzero(np.isin(record_of, records))
        choices = (phases[records] + number) % counts[records]  # each epoch takes the next one
        return firsts[records] + choices

    usable, train = np.flatnonzero(counts), settings.train
    is_pretrain = usable < pretrain_records
    pretrain_epochs = train.pretrain_epochs if pretrain_records else 0
    epochs = [epoch(usable[is_pretrain], number) for number in range(pretrain_epochs)]
    epochs += [epoch(usable[~is_pretrain], number) for number in range(train.epochs)]
    plan = plan_training(store, epochs, train.batch_size, settings.seed, is_tpu)
    pretrain_steps = max(plan.epoch_ends[:pretrain_epochs], default=0)
    if 0 < train.max_steps < pretrain_steps:
        _log.warning("train.max_steps ends the run within pretraining's %d steps.", pretrain_steps)
    return plan


def _last_checkpoint(workdir: epath.Path) -> tuple[int, bool]:
    """Its step, or 0, and whether it ended training, as one without arrays did."""
    folder = workdir / "checkpoints"
    names = [entry.name for entry in folder.iterdir()] if folder.exists() else []
    step = max((int(name) for name in names if name.isdecimal()), default=0)
    return step, step > 0 and not (folder / str(step) / "arrays").exists()


def _with_steps(plan: Plan, steps: int) -> Plan:
    """A new plan for a begun run must reach the step at which that stopped."""
    if steps == plan.steps:
        return plan
    rows = itertools.islice(itertools.cycle(plan.rows), steps * plan.layout.rows)
    return dataclasses.replace(plan, rows=list(rows))


def _encode(task: Task[Any, Any], records: list[Any]) -> tuple[ExampleStore, Indices]:
    """All the records' examples, and how many each has."""
    counts: list[int] = []

    def examples() -> Iterator[Example]:
        for start in range(0, len(records), _CHUNK):
            for encoded in task.encode(records[start : start + _CHUNK], training=True):
                counts.append(len(encoded))
                yield from encoded
        if not any(counts):
            raise NumeracyError("the training records hold nothing to learn from")

    return task.store(examples()), np.array(counts)
