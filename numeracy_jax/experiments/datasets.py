"""Gathers the records of a run."""

import dataclasses
import logging
from typing import Any

from numeracy_jax.data.corpus import SAMPLE, Corpus, assign_splits
from numeracy_jax.errors import NumeracyError
from numeracy_jax.experiments.config import DataSettings
from numeracy_jax.tasks.task import Task

_log = logging.getLogger(__name__)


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
