"""Fill in the blank: predicting a masked number (Sundararaman et al., section 4.3)."""

import bisect
import collections
import dataclasses
import functools
import logging
import math
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, ClassVar, Literal, Self

import jax.numpy as jnp
import numpy as np
from msgspec import Meta

from numeracy_jax.batching.examples import Example
from numeracy_jax.data.titles import TITLES, template
from numeracy_jax.formats.rows import Row
from numeracy_jax.models.batch import Batch, Outputs, Params
from numeracy_jax.numerals.types import OTHER, fold_into, tagger_types
from numeracy_jax.tasks.fitb import decoding
from numeracy_jax.tasks.fitb.blanks import Blank, Blanked, blank_title, masked_windows
from numeracy_jax.tasks.fitb.head import Fusion, Mode, NumberPredictor
from numeracy_jax.tasks.fitb.metrics import TOP_KS, score_fillers
from numeracy_jax.tasks.fitb.numbers import Number, NumberSpace
from numeracy_jax.tasks.fitb.queries import parse_query, typed_blanks
from numeracy_jax.tasks.task import (
    ENTITY_TABLE,
    ExampleOutputs,
    Loss,
    Metrics,
    Outcome,
    Prediction,
    Task,
    WeightLabels,
)

_log = logging.getLogger(__name__)

_NEARBY = 2  # numerals on each side of a blank that may vote for related numbers
_RELATIONS = (0, 1, -1)  # the same number, the next, and the one before
# Distances compress badly, so an outcome keeps only those at both ends of the paper's table.
_OUTCOME_METRICS = (*(f"top_{k}" for k in TOP_KS), "dist_1", "dist_10")


@dataclasses.dataclass(frozen=True)
class FitbSettings:
    mode: Mode = "type_given"
    fusion: Fusion = "concatenate"  # how the type's vector meets the hidden state
    scheme: Literal["paper", "full"] = "paper"  # unless the tagger has labels of its own
    head: Literal["list", "open"] = "list"  # an open head can score any number
    min_count: Annotated[int, Meta(gt=0)] = 1  # how often a number must be seen to be listed
    max_length: Annotated[int, Meta(ge=8)] = 64  # tokens around the blank
    numbers: tuple[Number, ...] = ()  # the list; training fills it in


class Fitb(Task[Any, FitbSettings]):
    name = "fitb"
    purpose = "Predicts a masked number, and says how surprising a written one is."
    settings_type = FitbSettings
    corpus = TITLES
    metric = "top_1"
    fields = ("text",)
    example_record: ClassVar = {"text": "iPhone [MASK] to begin production in July", "type": OTHER}
    one_example_an_epoch = True

    @functools.cached_property
    def types(self) -> tuple[str, ...]:
        return tagger_types(self.tagger, self.settings.scheme)

    @functools.cached_property
    def space(self) -> NumberSpace:
        return NumberSpace(self.settings.numbers, self.settings.head == "open")

    @functools.cached_property
    def model(self) -> NumberPredictor:
        mode, types = self.settings.mode, len(self.types)
        # A type token is a row of the entity table, so the vocabulary stays as it is.
        config = dataclasses.replace(self.backbone.config, entities=types * (mode == "type_given"))
        traits = self.space.traits() if self.space.is_open else None
        return NumberPredictor(config, self.space.size, types, mode, self.settings.fusion, traits)

    def weight_labels(self) -> WeightLabels:
        by_number = [("classifier", "own"), ("type_classifier", "own")]
        by_type = [ENTITY_TABLE, ("type_vectors",), ("type_guesser",)]
        return dict.fromkeys(by_number, self.space.classes) | dict.fromkeys(by_type, self.types)

    def parse(self, row: Row) -> Blanked:
        takes_type = self.settings.mode == "type_given"
        return parse_query(row, tagger_types(self.tagger, "full") if takes_type else ())

    def prepare(self, records: list[Any]) -> list[Blanked]:
        numerals = self.tagger([title.text for title in records])
        blanked = list(filter(None, map(blank_title, records, numerals)))
        if len(blanked) < len(records):
            _log.info("%d texts have no number to mask.", len(records) - len(blanked))
        return blanked

    def select(
        self, train: list[Blanked], pretrain: list[Blanked], held_out: list[Blanked]
    ) -> tuple[list[Blanked], list[Blanked]]:
        unseen = {template(record.text) for record in held_out}
        before = len(train) + len(pretrain)
        train = [record for record in train if template(record.text) not in unseen]
        pretrain = [record for record in pretrain if template(record.text) not in unseen]
        if dropped := before - len(train) - len(pretrain):
            _log.info("Left out %d near-duplicates of validation or test texts.", dropped)
        return train, pretrain

    def fit(self, train: list[Blanked], pretrain: list[Blanked]) -> Self:
        counts = _count_numbers(train + pretrain)
        least = min(self.settings.min_count, max(counts.values(), default=0))
        listed = sorted(number for number, count in counts.items() if count >= least)
        return self.with_settings(numbers=tuple(listed))

    def initialise(self, params: Params, records: list[Blanked]) -> Params:
        """Starts from how common each number is, which would take many steps to learn."""
        counts = np.full(self.space.size, 0.01, np.float32)
        for number, count in _count_numbers(records).items():
            if number in self.space.index:
                counts[self.space.index[number]] += count
            elif self.space.is_open:
                counts[self.space.open_class(number)[0]] += count
        params["classifier"]["own"]["bias"] = np.log(counts / counts.sum())
        return params

    def encode(self, records: Sequence[Blanked], training: bool) -> Iterator[list[Example]]:
        blanks = [record.blanks for record in records]
        if not training:  # evaluation masks one number, the same in every run
            blanks = [r.blanks[:1] if r.is_scored else r.blanks for r in records]
        if self.settings.mode == "type_given":
            blanks = typed_blanks(records, blanks, self.tagger)
        pairs = []
        for record, record_blanks in zip(records, blanks, strict=True):
            pairs += [(record.text, blank) for blank in record_blanks]
        size = min(self.settings.max_length, self.backbone.config.max_length) - 4
        sides = masked_windows(self.tokenizer, pairs, size)
        for record, record_blanks in zip(records, blanks, strict=True):
            yield [self._example(record, blank, *next(sides), training) for blank in record_blanks]

    def _example(
        self, record: Blanked, blank: Blank, before: list[int], after: list[int], training: bool
    ) -> Example:
        is_told = self.settings.mode == "type_given"
        kind = self.types.index(fold_into(blank.type or OTHER, self.types))
        features: dict[str, Any] = {"type": [kind if is_told or training else 0]}
        if self.space.is_open:
            features["related"] = [self._related(record, blank)]
        if training and blank.value is not None:
            open_class, log_share = self.space.open_class(blank.value)
            features["truth"] = [(self.space.index.get(blank.value, -1), open_class)]
            features["log_share"] = [max(log_share, -1e4)]
        type_token = [self.tokenizer.cls] * is_told
        ids = self.tokenizer.single([*type_token, *before, self.tokenizer.mask, *after])
        entities = [0, kind + 1, *[0] * (len(ids) - 2)] if is_told else None
        return Example(ids, [len(ids) - len(after) - 2], features, entities=entities, note=blank)

    def _related(self, record: Blanked, blank: Blank) -> list[int]:
        """The listed classes of the nearest other numerals and of their neighbours, or -1."""
        others = record.mentioned
        first = bisect.bisect_left(others, blank.start, key=lambda other: other.start)
        last = bisect.bisect_left(others, blank.end, key=lambda other: other.start)
        nearby = [*range(first - _NEARBY, first), *range(last, last + _NEARBY)]
        values = [others[at].value if 0 <= at < len(others) else None for at in nearby]
        return [
            -1 if value is None else self.space.index.get(value + step, -1)
            for value in values
            for step in _RELATIONS
        ]

    def loss(self, outputs: Outputs, batch: Batch) -> Loss:
        truth = batch.features["truth"]  # the number's listed class, or -1, and its shape's class
        of_truth = jnp.take_along_axis(outputs["classes"], truth, -1)
        is_listed = truth[..., 0] >= 0
        as_listed = jnp.where(is_listed, of_truth[..., 0], -1e4)
        as_shape = of_truth[..., 1] + batch.features["log_share"]
        log_probability = jnp.logaddexp(as_listed, as_shape)
        if "types" in outputs:
            of_type = jnp.take_along_axis(outputs["types"], batch.features["type"][..., None], -1)
            log_probability += of_type[..., 0]
        counted = batch.filled & (is_listed | self.space.is_open)
        return -(log_probability * counted).sum(), counted.sum()

    def decode(
        self,
        record: Blanked,
        examples: list[Example],
        outputs: list[ExampleOutputs],
        top_k: int | None,
    ) -> Prediction:
        by_blank = collections.defaultdict(list)  # a blank of unknown type is read once for each
        for example, output in zip(examples, outputs, strict=True):
            by_blank[example.note._replace(type=None)].append(output["classes"][0])
        beliefs = {
            blank: np.logaddexp.reduce(each) - math.log(len(each)) if each[1:] else each[0]
            for blank, each in by_blank.items()
        }
        return decoding.describe(record, beliefs, self.space, top_k)

    def score(self, records: Sequence[Blanked], predictions: Sequence[Prediction]) -> Metrics:
        metrics = decoding.score(records, predictions, self.space, self.types)
        if self.settings.mode == "type_given":  # an altered number might not keep its type
            del metrics["surprise_auc"]
        return {"mode": self.settings.mode, **metrics}

    def caveats(self) -> list[str]:
        hint = "The model was told the type of each masked number, which is a hint."
        return [hint] if self.settings.mode == "type_given" else []

    @classmethod
    def outcome(cls, record: dict[str, Any], prediction: Prediction) -> Outcome:
        text, blank = record["text"], prediction["numerals"][0]
        ranked = [filler["value"] for filler in blank["fillers"]]
        metrics = score_fillers([blank["value"]], [ranked])
        masked = f"{text[: blank['start']]}[MASK]{text[blank['end'] :]}"
        scores = {name: (metrics[name], 1.0) for name in _OUTCOME_METRICS}
        return Outcome(masked, blank["text"], ", ".join(map(str, ranked)), scores)


def _count_numbers(records: list[Blanked]) -> collections.Counter[Number]:
    values = (blank.value for record in records for blank in record.blanks)
    return collections.Counter(value for value in values if value is not None)


TASK = Fitb
