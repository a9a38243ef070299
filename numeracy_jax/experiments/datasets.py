"""Gathers the records of a run."""

import dataclasses
import logging
from typing import Any

import numpy as np

from numeracy_jax.data.corpus import SAMPLE, Corpus, Entry, assign_splits
from numeracy_jax.errors import NumeracyError
from numeracy_jax.experiments.config import DataSettings
from numeracy_jax.experiments.leaks import HeldOut, Overlap, report_overlap
from numeracy_jax.tasks.task import Task

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class Datasets:
    train: list[Any]
    pretrain: list[Any]
    held_out: dict[str, list[Any]]  # validation, test and perhaps out_of_domain
    overlap: Overlap = dataclasses.field(default_factory=dict)  # of those with data.path's train


def load_datasets(corpus: Corpus[Any], data: DataSettings, seed: int = 0) -> Datasets:
    if data.sample and not data.path:
        _log.info("Using the bundled sample: its scores show that a run works, and no more.")
    splits = _load_splits(corpus, data)
    encoding = data.encoding or None
    if data.out_of_domain_path:
        splits["out_of_domain"] = corpus.records(data.out_of_domain_path, encoding=encoding)
    train = splits.pop("train")
    held_out = HeldOut(corpus, splits)

    def more(path: str) -> list[Any]:
        return held_out.remove_from(corpus.read(path, encoding), path) if path else []

    pretrain = more(data.pretrain_path)
    if data.pretrain_on_rest and corpus.whole:
        taken = set(train)
        whole = _load_splits(corpus.whole, data)["train"]
        rest = [Entry(record, corpus.key(record)) for record in whole if record not in taken]
        pretrain += held_out.remove_from(rest, "data.pretrain_on_rest")
    if 0 < data.train_limit < len(train):
        drawn = np.random.default_rng(seed).permutation(len(train))[: data.train_limit]
        train = [train[at] for at in sorted(drawn)]
    overlap = held_out.overlap_with(train)
    if data.path or data.out_of_domain_path:
        report_overlap(overlap)
    return Datasets(train + more(data.extra_path), pretrain, splits, overlap)


def _load_splits(corpus: Corpus[Any], data: DataSettings) -> dict[str, list[Any]]:
    if data.sample and not data.path:
        return assign_splits(corpus.read(SAMPLE, official_split=data.official_split), SAMPLE)
    if not _is_ours(corpus):  # prepared data would outlive an edit to the code that reads it
        if not data.path:
            raise NumeracyError("this task needs a file or a folder as data.path")
        entries = corpus.read(data.path, data.encoding or None, None, data.official_split)
        return assign_splits(entries, data.path)
    from numeracy_jax.data.builders import builder_of  # TFDS is slow to import

    return builder_of(corpus)(data.path, data.encoding or None, data.official_split).records()


def _is_ours(corpus: Corpus[Any]) -> bool:
    parse = getattr(corpus.parse, "func", corpus.parse)  # of a partial
    return parse.__module__.startswith("numeracy_jax.")


def adapt(
    task: Task[Any, Any], datasets: Datasets, seed: int = 0
) -> tuple[Task[Any, Any], Datasets]:
    """The task fitted to the data, and the data as the task's protocol presents it."""
    held_out = {name: task.prepare(records) for name, records in datasets.held_out.items()}
    unseen = [record for records in held_out.values() for record in records]
    train, pretrain = task.prepare(datasets.train), task.prepare(datasets.pretrain)
    train, pretrain = task.select(train, pretrain, unseen)
    train = task.draw(train, seed)
    for name, records in {"train": train, **held_out}.items():
        if not records:
            raise NumeracyError(f"the {name} split has no records that {task.name} can use")
    return task.fit(train, pretrain), Datasets(train, pretrain, held_out, datasets.overlap)
