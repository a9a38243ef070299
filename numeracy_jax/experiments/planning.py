"""Turns a run's training records into its plan of batches."""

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
    if workdir and (workdir / PLAN).exists():
        if recorded := read_plan(workdir, store):
            return recorded
        _log.warning("This release makes other examples of the data, so the batches are new.")
    elif workdir and (workdir / "checkpoints").exists():
        is_tpu = False  # a run that recorded no plan had the same one on all hardware

    firsts = np.cumsum(counts) - counts
    turns = np.random.default_rng(settings.seed).integers(1 << 30, size=len(counts))

    def epoch(records: Indices, number: int) -> Indices:
        if task.one_example_an_epoch:
            return firsts[records] + (turns[records] + number) % counts[records]
        return np.arange(counts[records].sum()) + firsts[records][:1]

    usable, train = np.flatnonzero(counts), settings.train
    is_pretrain = usable < len(datasets.pretrain)
    pretrain_epochs = train.pretrain_epochs if datasets.pretrain else 0
    epochs = [epoch(usable[is_pretrain], number) for number in range(pretrain_epochs)]
    epochs += [epoch(usable[~is_pretrain], number) for number in range(train.epochs)]
    plan = plan_training(store, epochs, train.batch_size, settings.seed, is_tpu)
    pretrain_steps = max(plan.epoch_ends[:pretrain_epochs], default=0)
    if 0 < train.max_steps < pretrain_steps:
        _log.warning("train.max_steps ends the run within pretraining's %d steps.", pretrain_steps)
    return plan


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

    return ExampleStore(examples()), np.array(counts)
