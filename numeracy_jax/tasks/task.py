"""What a task is. The trainer and the predictor know no more of one than this."""

import abc
import functools
import importlib
import pkgutil
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Generic, TypeVar

import flax.linen as nn
import numpy as np
from jaxtyping import Array, Float

from numeracy_jax import tasks
from numeracy_jax.data.corpus import Corpus
from numeracy_jax.data.examples import Example, ExampleStore, Layout
from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.rows import Row
from numeracy_jax.models.batch import Batch, Outputs, Params
from numeracy_jax.numerals.numeral import Tagger
from numeracy_jax.pretrained.backbone import Backbone

Record = TypeVar("Record")
Settings = TypeVar("Settings")

Loss = tuple[Float[Array, ""], Float[Array, ""]]  # a sum, and the weight to divide it by
Readings = dict[str, np.ndarray]  # the model's outputs at one example's reads
Prediction = dict[str, Any]  # plain JSON values
Metrics = dict[str, Any]


class Task(abc.ABC, Generic[Record, Settings]):
    """A record flows one way: parse, encode, (pack and step), decode, score."""

    name: ClassVar[str]  # of its module, whose TASK it is
    settings_type: ClassVar[type]  # a frozen dataclass: the config's `model` section
    corpus: ClassVar[Corpus[Any]]
    metric: ClassVar[str]  # the one that picks the best checkpoint
    fields: ClassVar[tuple[str, ...]]  # that a record needs for a prediction
    specimen: ClassVar[dict[str, Any]]  # such a record
    one_example_an_epoch: ClassVar[bool] = False  # or else all of a record's examples

    def __init__(self, settings: Settings, backbone: Backbone, tagger: Tagger):
        self.settings, self.backbone, self.tagger = settings, backbone, tagger
        self.tokenizer = backbone.tokenizer

    @functools.cached_property
    @abc.abstractmethod
    def model(self) -> nn.Module:
        """Maps a Batch to Outputs. Its pretrained part is named "encoder"."""

    @abc.abstractmethod
    def parse(self, row: Row) -> Record:
        """A record to predict for."""

    @abc.abstractmethod
    def encode(self, records: Sequence[Record], training: bool) -> Iterator[list[Example]]:
        """Each record's examples. Every example has at least one read."""

    @abc.abstractmethod
    def loss(self, outputs: Outputs, batch: Batch) -> Loss: ...

    @abc.abstractmethod
    def decode(
        self, record: Record, examples: list[Example], readings: list[Readings], top_k: int | None
    ) -> Prediction: ...

    @abc.abstractmethod
    def score(self, records: Sequence[Record], predictions: Sequence[Prediction]) -> Metrics:
        """Metrics in percent."""

    def prepare(self, records: list[Record]) -> list[Record]:
        """Labelled records as the task's protocol presents them, in any split."""
        return records

    def fit(
        self, train: list[Record], pretrain: list[Record], held_out: list[Record]
    ) -> tuple[list[Record], list[Record]]:
        """Picks the records to train and pretrain on, and settles settings that depend on them."""
        return train, pretrain

    def initialise(self, params: Params) -> Params:
        """Improves on the random start of the head, given the pretrained encoder."""
        return params

    def as_transformers(self) -> tuple[str, dict[str, Any]] | None:
        """The transformers head that this model is, if any, and its entries for config.json."""
        return None

    def specimen_batch(self) -> Batch:
        """A batch with the right fields, for tracing the model."""
        record = self.parse(Row(self.specimen, "the specimen"))
        store = ExampleStore(next(self.encode([record], training=False)))
        smallest = Layout(1, int(store.lengths[0]), int(store.read_counts[0]))
        return store.collate([[0]], smallest)


def find_task(name: str) -> type[Task[Any, Any]]:
    if name in (module.name for module in pkgutil.iter_modules(tasks.__path__)):
        module = importlib.import_module(f"{tasks.__name__}.{name}")
        if hasattr(module, "TASK"):
            return module.TASK
    raise NumeracyError(f"unknown task {name!r}")
