"""Number entity recognition: a type for every numeral (Sundararaman et al., section 4.1)."""

import collections
import dataclasses
import functools
import logging
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, ClassVar, Literal, Self

import msgspec
import numpy as np
import optax

from numeracy_jax.batching.examples import Example
from numeracy_jax.batching.windows import windows
from numeracy_jax.data.labelled_texts import LABELLED_TEXTS, UNTYPED, LabelledText
from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.rows import Row
from numeracy_jax.models.batch import Batch, Outputs
from numeracy_jax.models.probabilities import softmax
from numeracy_jax.models.token_classifier import TokenClassifier
from numeracy_jax.numerals.numeral import Numeral
from numeracy_jax.numerals.scanner import find_numerals
from numeracy_jax.numerals.types import fold, scheme_types
from numeracy_jax.pretrained.tokenizer import Pieces
from numeracy_jax.tasks.nuer.metrics import needs_label, score_types
from numeracy_jax.tasks.task import (
    ExampleOutputs,
    Loss,
    Metrics,
    Outcome,
    Prediction,
    Task,
    WeightLabels,
)

_log = logging.getLogger(__name__)

_UNLABELLED = -1
_FEW_SHOT_TYPES = ("YEAR", "COUNT")


@dataclasses.dataclass(frozen=True)
class NuerSettings:
    # Seven classes or thirteen types. "auto" is seven, unless that would fold a user's own labels.
    scheme: Literal["auto", "paper", "full"] = dataclasses.field(
        default="auto", metadata={"former_default": "paper"}
    )
    max_length: Annotated[int, msgspec.Meta(ge=8)] = 128  # tokens in a window
    numerals_only: bool = False  # train on the numerals' tokens, rather than on all
    extra_sentences: bool = True  # train on the sentences that were labelled for their rare types
    # Train on only so many samples each of year and count, as in the paper's Table 3.
    few_shot: Annotated[int, msgspec.Meta(ge=0)] = 0
    # Drawn by the seed, or the first in the data, which as a rule share one article.
    few_shot_draw: Literal["random", "first"] = dataclasses.field(
        default="random",
        metadata={"if_absent": lambda run: "first" if run["model.few_shot"] else "random"},
    )


class Nuer(Task[LabelledText, NuerSettings]):
    name = "nuer"
    purpose = "Gives every numeral in a text a type."
    settings_type = NuerSettings
    corpus = LABELLED_TEXTS
    metric = "f1"
    fields = ("text",)
    example_record: ClassVar = {"text": "On October 16, 2012, the league sold 70,000 seats."}
    is_tagger = True

    @property
    def scheme(self) -> str:
        return "paper" if self.settings.scheme == "auto" else self.settings.scheme

    @functools.cached_property
    def types(self) -> tuple[str, ...]:
        return scheme_types(self.scheme)

    @functools.cached_property
    def model(self) -> TokenClassifier:
        return TokenClassifier(self.backbone.config, len(self.types))

    def weight_labels(self) -> WeightLabels:
        return {("classifier",): self.types}

    def as_transformers(self) -> tuple[str, dict[str, Any]]:
        ids = {kind: index for index, kind in enumerate(self.types)}
        return "ForTokenClassification", {"id2label": dict(enumerate(self.types)), "label2id": ids}

    def parse(self, row: Row) -> LabelledText:
        return LabelledText(row.text("text"))

    def prepare(self, records: list[LabelledText]) -> list[LabelledText]:
        if self.settings.scheme == "paper":
            _report_folding(records)
        return records

    def select(
        self, train: list[LabelledText], pretrain: list[LabelledText], held_out: list[LabelledText]
    ) -> tuple[list[LabelledText], list[LabelledText]]:
        if self.settings.scheme == "auto" and not _folded_types(train + pretrain):
            _report_folding(held_out)
        train = [text for text in train if self.settings.extra_sentences or not text.extra]
        return train, pretrain

    def draw(self, train: list[LabelledText], seed: int) -> list[LabelledText]:
        if not self.settings.few_shot:
            return train
        if self.settings.few_shot_draw == "random":
            train = [train[index] for index in np.random.default_rng(seed).permutation(len(train))]
        samples: dict[LabelledText, None] = {}
        for kind in _FEW_SHOT_TYPES:
            fitting = (text for text in train if any(n.type == kind for n in text.numerals))
            fresh = [text for text in dict.fromkeys(fitting) if text not in samples]
            if len(fresh) < self.settings.few_shot:
                raise NumeracyError(
                    f"model.few_shot is {self.settings.few_shot}, but the training data has only"
                    f" {len(fresh)} samples of {kind}"
                )
            samples |= dict.fromkeys(fresh[: self.settings.few_shot])
        return list(samples)

    def fit(self, train: list[LabelledText], pretrain: list[LabelledText]) -> Self:
        if self.settings.scheme != "auto":
            return self
        if kept := _folded_types(train + pretrain):
            _log.info("Using all thirteen types, since the labels include %s.", ", ".join(kept))
        return self.with_settings(scheme="full" if kept else "paper")

    def encode(self, records: Sequence[LabelledText], training: bool) -> Iterator[list[Example]]:
        size = min(self.settings.max_length, self.backbone.config.max_length) - 2
        split = self.tokenizer.split([record.text for record in records])
        for record, pieces in zip(records, split, strict=True):
            numerals = find_numerals(record.text)
            labels = self._labels(record, numerals, pieces)
            if training:
                reads = np.flatnonzero(labels != _UNLABELLED)
            else:  # a numeral is read at its first piece
                firsts = pieces.ends.searchsorted([n.start for n in numerals], "right")
                reads = np.minimum(firsts, len(pieces.ids) - 1)
            examples = []
            for seen, owned in windows(len(pieces.ids), size, size // 4):
                first, last = reads.searchsorted([owned.start, owned.stop])
                if first < last:
                    ids = self.tokenizer.single(pieces.ids[seen.start : seen.stop])
                    here = reads[first:last]
                    note = None if training else numerals[first:last]
                    examples.append(
                        Example(ids, here - seen.start + 1, {"label": labels[here]}, note=note)
                    )
            yield examples

    def _labels(self, record: LabelledText, numerals: list[Numeral], pieces: Pieces) -> np.ndarray:
        labels = np.full(len(pieces.ids), _UNLABELLED if self.settings.numerals_only else 0)
        for numeral in numerals:
            covered = pieces.covering(numeral.start, numeral.end)
            labels[covered] = 0 if needs_label(numeral.text) else _UNLABELLED
        starts, ends = np.array([(n.start, n.end) for n in numerals]).reshape(-1, 2).T
        for start, end, kind in record.numerals:
            at = ends.searchsorted(start, "right")
            if at < len(numerals):  # the label also holds for the numeral's sign
                start = min(start, starts[at])
            label = _UNLABELLED if kind == UNTYPED else self.types.index(fold(kind, self.scheme))
            labels[pieces.covering(start, end)] = label
        return labels

    def loss(self, outputs: Outputs, batch: Batch) -> Loss:
        losses = optax.softmax_cross_entropy_with_integer_labels(
            outputs["logits"], batch.features["label"]
        )
        return (losses * batch.filled).sum(), batch.filled.sum()

    def decode(
        self,
        record: LabelledText,
        examples: list[Example],
        outputs: list[ExampleOutputs],
        top_k: int | None,
    ) -> Prediction:
        typed = []
        for example, output in zip(examples, outputs, strict=True):
            for numeral, probabilities in zip(example.note, softmax(output["logits"]), strict=True):
                ranked = [
                    (self.types[i], round(float(probabilities[i]), 4))
                    for i in np.argsort(-probabilities)
                ]
                fields = msgspec.to_builtins(numeral) | {
                    "type": ranked[0][0],
                    "score": ranked[0][1],
                }
                typed.append(fields | ({"types": dict(ranked[:top_k])} if top_k else {}))
        return {"numerals": typed}

    def score(self, records: Sequence[LabelledText], predictions: Sequence[Prediction]) -> Metrics:
        found = [prediction["numerals"] for prediction in predictions]
        return score_types(records, found, self.scheme)

    @classmethod
    def outcome(cls, record: dict[str, Any], prediction: Prediction) -> Outcome:
        labelled_text, found = msgspec.convert(record, LabelledText), prediction["numerals"]
        confusion = score_types([labelled_text], [found], "paper")["confusion"]
        scores = {}
        for kind in _FEW_SHOT_TYPES:
            labelled = sum(confusion[kind].values())
            predicted = sum(row[kind] for row in confusion.values())
            scores[f"by_type.{kind}.f1"] = (200 * confusion[kind][kind], labelled + predicted)
        text, labels = labelled_text.text, labelled_text.numerals
        truth = (f"{text[start:end]} {fold(kind, 'paper')}" for start, end, kind in labels)
        guess = (f"{numeral['text']} {numeral['type']}" for numeral in found)
        return Outcome(text, ", ".join(truth), ", ".join(guess), scores)


def _folded_types(texts: list[LabelledText]) -> collections.Counter[str]:
    """Counts the user's own labels that the paper's scheme lacks."""
    kept = (*scheme_types("paper"), UNTYPED)
    types = (label.type for text in texts if text.own for label in text.numerals)
    return collections.Counter(kind for kind in types if kind not in kept)


def _report_folding(texts: list[LabelledText]) -> None:
    if folded := _folded_types(texts):
        changes = (f"{count} {kind} as {fold(kind, 'paper')}" for kind, count in folded.items())
        _log.warning("This model has seven classes, so labels count thus: %s.", ", ".join(changes))


TASK = Nuer
