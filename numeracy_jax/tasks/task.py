"""What a task is. The trainer, the predictor and the report know no more of one than this."""

import abc
import dataclasses
import functools
import importlib
import pkgutil
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import flax.linen as nn
import jax
import numpy as np
from jaxtyping import Array, Float

from numeracy_jax import tasks
from numeracy_jax.batching.examples import Example, ExampleStore, Layout
from numeracy_jax.data.corpus import Corpus
from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.rows import Row
from numeracy_jax.models.batch import Batch, Outputs, Params
from numeracy_jax.numerals.numeral import Tagger
from numeracy_jax.pretrained.backbone import Backbone

Record = TypeVar("Record")
Settings = TypeVar("Settings")

Loss = tuple[Float[Array, ""], Float[Array, ""]]  # a sum, and the weight to divide it by
ExampleOutputs = dict[str, np.ndarray]  # the model's outputs at one example's slots
Prediction = dict[str, Any]  # plain JSON values
Metrics = dict[str, Any]
WeightLabels = dict[tuple[str, ...], Sequence[Hashable]]  # by a module's or a parameter's path

ENTITY_TABLE = ("encoder", "embeddings", "entity")  # a task's own, though it lies in the encoder


class Outcome(NamedTuple):
    """How one test record fared, for a report's examples and its paired tests."""

    text: str
    truth: str
    guess: str
    # For each metric, a part and a whole: over a test set, it is the ratio of their sums.
    scores: dict[str, tuple[float, float]]


class Task(abc.ABC, Generic[Record, Settings]):
    """Everything that is particular to one problem: its data, model, loss and metrics.

    A record flows one way. `parse` (or the corpus) reads it, and `encode` turns it into examples.
    Generic code packs those into batches and runs `model`. Then `loss` judges the outputs, or
    `decode` turns them into a prediction, and `score` judges the predictions.

    Before training, a run calls `prepare` on every split, then `select`, `draw`, `fit` and
    `initialise`. A task never changes: what it learns from the data goes into the settings of the
    task that `fit` returns, and settings are saved with the model.

    Attributes:
        name: that of its module or folder in `tasks/`; outside the package, any other word.
        purpose: a sentence for the model card.
        settings_type: a frozen dataclass with defaults, which is the config's `model` section.
        corpus: how labelled records are read and split. `__init__` may choose it by the settings.
        metric: the entry of `score` that picks the best checkpoint.
        lower_is_better: of that metric, as for a loss or an error.
        fields: those that a record needs for a prediction.
        example_record: such a record, for tracing the model and for the model card.
        one_example_an_epoch: train on one of a record's examples in each epoch, not on all.
        is_tagger: its predictions are typed `numerals`, so it can replace the bundled tagger.
    """

    name: ClassVar[str]
    purpose: ClassVar[str] = ""
    settings_type: ClassVar[type]
    corpus: Corpus[Any]
    metric: ClassVar[str]
    lower_is_better: ClassVar[bool] = False
    fields: ClassVar[tuple[str, ...]]
    example_record: ClassVar[dict[str, Any]]
    one_example_an_epoch: ClassVar[bool] = False
    is_tagger: ClassVar[bool] = False

    def __init__(self, settings: Settings, backbone: Backbone, tagger: Tagger):
        self.settings = settings
        self.backbone = backbone
        self.tokenizer = backbone.tokenizer
        self.tagger = tagger

    @functools.cached_property
    @abc.abstractmethod
    def model(self) -> nn.Module:
        """Maps a Batch to Outputs. Its pretrained part is named "encoder"."""

    @abc.abstractmethod
    def parse(self, row: Row) -> Record:
        """A record to predict for. It has no label."""

    @abc.abstractmethod
    def encode(self, records: Sequence[Record], training: bool) -> Iterator[list[Example]]:
        """Each record's examples: none, one or several. Each has at least one read.

        A text longer than `backbone.config.max_length` needs `batching.windows`.
        """

    @abc.abstractmethod
    def loss(self, outputs: Outputs, batch: Batch) -> Loss:
        """A sum over the filled slots, and its weight. The step divides, after adding devices."""

    @abc.abstractmethod
    def decode(
        self,
        record: Record,
        examples: list[Example],
        outputs: list[ExampleOutputs],
        top_k: int | None,
    ) -> Prediction:
        """One record's prediction, from the outputs for each of its examples."""

    @abc.abstractmethod
    def score(self, records: Sequence[Record], predictions: Sequence[Prediction]) -> Metrics:
        """Metrics by name. Shares are in percent."""

    def prepare(self, records: list[Record]) -> list[Record]:
        """Labelled records as the task's protocol presents them, in any split."""
        return records

    def select(
        self, train: list[Record], pretrain: list[Record], held_out: list[Record]
    ) -> tuple[list[Record], list[Record]]:
        """The records to train on, and those to pretrain on."""
        return train, pretrain

    def draw(self, train: list[Record], seed: int) -> list[Record]:
        """The run's own sample of the training records, for a protocol that takes only a few."""
        return train

    def fit(self, train: list[Record], pretrain: list[Record]) -> Self:
        """The task with the settings that depend on its training data, such as a list of labels."""
        return self

    def initialise(self, params: Params, records: list[Record]) -> Params:
        """Improves on the head's random start, given the encoder and the training records."""
        return params

    def weight_labels(self) -> WeightLabels:
        """What a layer's outputs or a table's rows stand for, for `init_from` to match them by."""
        return {}

    def with_decoding(self, answers: str | None, no_answer_threshold: float | None) -> Self:
        """The task with the user's choice of answers, made when a model is loaded."""
        raise NumeracyError(
            f"answers and no_answer_threshold are for question answering, not for {self.name}"
        )

    def as_transformers(self) -> tuple[str, dict[str, Any]] | None:
        """The transformers head that this model is, if any, and its entries for config.json."""
        return None

    def own_labels(self) -> tuple[str, ...]:
        """A tagger's classes, OTHER first, if they are a user's and not our number types."""
        return ()

    def caveats(self) -> list[str]:
        """What a reader of this model's scores must know, for the model card."""
        return []

    @classmethod
    def runs_encoder(cls, settings: Settings) -> bool:
        """A run loads no encoder for a model that would ignore it."""
        return True

    @classmethod
    def outcome(cls, record: dict[str, Any], prediction: Prediction) -> Outcome:
        """Judges a line of `test_predictions.jsonl.gz`. Only rows of the suite need this."""
        raise NumeracyError(f"{cls.name} doesn't define `outcome`, which the report needs")

    def apply(self, params: Params, batch: Batch, dropout_key: Array | None = None) -> Outputs:
        """Runs the model: with dropout if it is given a key."""
        rngs = {} if dropout_key is None else {"dropout": dropout_key}
        # Unless they ask, float32 products run in bfloat16 on a TPU, and in TF32 on a GPU.
        is_exact = self.backbone.config.dtype == "float32"
        with jax.default_matmul_precision("highest" if is_exact else None):
            return self.model.apply({"params": params}, batch, rngs=rngs)  # type: ignore[return-value]

    def store(self, examples: Iterable[Example]) -> ExampleStore:
        """Refuses an example that outruns the position table, whose index JAX would clamp."""
        store, limit = ExampleStore(examples), self.backbone.config.max_length
        if self.runs_encoder(self.settings) and store.longest_segment > limit:
            raise NumeracyError(
                f"{self.name} made an example of {store.longest_segment} tokens, and this encoder"
                f" allows {limit}"
            )
        return store

    def with_settings(self, **changes: Any) -> Self:
        settings = dataclasses.replace(self.settings, **changes)  # type: ignore[type-var]
        return type(self)(settings, self.backbone, self.tagger)

    def example_batch(self) -> Batch:
        """A batch with the right fields, for tracing the model."""
        record = self.parse(Row(self.example_record, "the example record"))
        store = ExampleStore(next(self.encode([record], training=False)))
        smallest = Layout(1, int(store.lengths[0]), int(store.read_counts[0]))
        return store.collate([[0]], smallest)


@functools.cache
def built_in_tasks() -> dict[str, str]:
    """Each one's module: tasks/NAME.py, or tasks/NAME/task.py."""
    return {
        name: f"{tasks.__name__}.{name}" + (".task" if is_package else "")
        for _, name, is_package in pkgutil.iter_modules(tasks.__path__)
        if name not in ("task", "lookup")
    }


def find_task(name: str) -> type[Task[Any, Any]]:
    """One of our own tasks. It imports no other code, whatever the name."""
    if name not in built_in_tasks():
        raise NumeracyError(f"unknown task {name!r}")
    return importlib.import_module(built_in_tasks()[name]).TASK
