"""Gathers the records of a run, and turns the training ones into a plan of batches."""

import dataclasses
import logging
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from numeracy_jax.batching.examples import Example, ExampleStore
from numeracy_jax.batching.packing import Indices, Plan, plan_training
from numeracy_jax.data.corpus import SAMPLE, Corpus, assign_splits
from numeracy_jax.errors import NumeracyError
from numeracy_jax.experiments.config import DataSettings, RunSettings
from numeracy_jax.tasks.task import Task

_log = logging.getLogger(__name__)

_CHUNK = 8192  # records encoded at a time, which bounds memory


@dataclasses.dataclass(frozen=True)
class Datasets:
    train: list[Any]
    pretrain: list[Any]
    held_out: dict[str, list[Any]]  # validation, test and perhaps out_of_domain


def load_datasets(corpus: Corpus[Any], data: DataSettings) -> Datasets:
    if data.sample and not data.path:
        _log.info("Using the bundled sample: its scores show that a run works, and no more.")
    splits = _load_splits(corpus, data)
    if data.out_of_domain_path:
        splits["out_of_domain"] = corpus.records(data.out_of_domain_path)
    train = splits.pop("train")
    held_out = {record for records in splits.values() for record in records}

    def more(path: str) -> list[Any]:
        entries = corpus.read(path) if path else []
        return [
            e.record for e in entries if e.split in (None, "train") and e.record not in held_out
        ]

    pretrain = more(data.pretrain_path)
    if data.pretrain_on_rest and corpus.whole:
        taken = held_out | set(train)
        pretrain += [r for r in _load_splits(corpus.whole, data)["train"] if r not in taken]
    return Datasets(train + more(data.extra_path), pretrain, splits)


def _load_splits(corpus: Corpus[Any], data: DataSettings) -> dict[str, list[Any]]:
    if data.sample and not data.path:
        return assign_splits(corpus.read(SAMPLE), SAMPLE)
    from numeracy_jax.data.builders import builder_of  # TFDS is slow to import

    return builder_of(corpus)(data.path).records()


def adapt(task: Task[Any, Any], datasets: Datasets) -> tuple[Task[Any, Any], Datasets]:
    """The task fitted to the data, and the data as the task's protocol presents it."""
    held_out = {name: task.prepare(records) for name, records in datasets.held_out.items()}
    unseen = [record for records in held_out.values() for record in records]
    train, pretrain = task.prepare(datasets.train), task.prepare(datasets.pretrain)
    train, pretrain = task.select(train, pretrain, unseen)
    for name, records in {"train": train, **held_out}.items():
        if not records:
            raise NumeracyError(f"the {name} split has no records that {task.name} can use")
    return task.fit(train, pretrain), Datasets(train, pretrain, held_out)


def plan_run(task: Task[Any, Any], datasets: Datasets, settings: RunSettings) -> Plan:
    counts: list[int] = []  # of each record's examples

    def examples(records: Sequence[Any]) -> Iterator[Example]:
        for start in range(0, len(records), _CHUNK):
            for encoded in task.encode(records[start : start + _CHUNK], training=True):
                counts.append(len(encoded))
                yield from encoded
        if not any(counts):
            raise NumeracyError("the training records hold nothing to learn from")

    store = ExampleStore(examples(datasets.pretrain + datasets.train))
    sizes = np.array(counts)
    firsts = np.cumsum(sizes) - sizes
    turns = np.random.default_rng(settings.seed).integers(1 << 30, size=len(sizes))

    def epoch(records: slice, number: int) -> Indices:
        first, size, turn = (
            column[records][sizes[records] > 0] for column in (firsts, sizes, turns)
        )
        if task.one_example_an_epoch:
            return first + (turn + number) % size
        return np.arange(size.sum()) + first[:1]

    border, train = len(datasets.pretrain), settings.train
    epochs = [epoch(slice(border), n) for n in range(train.pretrain_epochs if border else 0)]
    pretrain_epochs = len(epochs)
    epochs += [epoch(slice(border, None), n) for n in range(train.epochs)]
    plan = plan_training(store, epochs, train.batch_size, settings.seed)
    pretrain_steps = max(plan.epoch_ends[:pretrain_epochs], default=0)
    if 0 < train.max_steps < pretrain_steps:
        _log.warning("train.max_steps ends the run within pretraining's %d steps.", pretrain_steps)
    return plan
