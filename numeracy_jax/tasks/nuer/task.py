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
from jaxtyping import Bool, Float

from numeracy_jax.batching.examples import Example
from numeracy_jax.batching.windows import windows
from numeracy_jax.data.labelled_texts import (
    LABELLED_TEXTS,
    UNTYPED,
    Label,
    LabelledText,
    Labelling,
    labelled_texts,
)
from numeracy_jax.data.tagged_tokens import OUTSIDE, label_of
from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.rows import Row
from numeracy_jax.models.batch import Batch, Outputs
from numeracy_jax.models.probabilities import softmax
from numeracy_jax.models.token_classifier import TokenClassifier
from numeracy_jax.numerals.numeral import Numeral, Tagger
from numeracy_jax.numerals.scanner import find_numerals
from numeracy_jax.numerals.types import ALL_TYPES, OTHER, fold, scheme_types
from numeracy_jax.pretrained.backbone import Backbone
from numeracy_jax.pretrained.tokenizer import Pieces
from numeracy_jax.tasks.nuer import label_sets
from numeracy_jax.tasks.nuer.metrics import needs_label, score_own_labels, score_types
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
    # Seven classes, thirteen types, or whatever labels the data has.
    # "auto" is seven, unless that would fold the types that a user gave.
    scheme: Literal["auto", "paper", "full", "own"] = dataclasses.field(
        default="auto", metadata={"former_default": "paper"}
    )
    label_field: str = "type"  # of a numeral, or the list of tags beside `tokens`
    unlabelled: Literal["other", "ignore"] = "other"  # what digits without a label count as
    tag_names: str = ""  # what integer tags stand for, in order: "O,B-MONEY,I-MONEY"
    labels: tuple[str, ...] = ()  # of an own scheme; training adds those of its data
    head_tags: tuple[str, ...] = ()  # the rows of a stock classifier's head, such as B-MONEY
    max_length: Annotated[int, msgspec.Meta(ge=8)] = 128  # tokens in a window
    numerals_only: bool = False  # train on the numerals' tokens, rather than on all
    extra_sentences: bool = True  # train on the sentences that were labelled for their rare types
    # Train on only so many samples each of year and count, as in the paper's Table 3, or of each
    # of an own scheme's labels.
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

    def __init__(self, settings: NuerSettings, backbone: Backbone, tagger: Tagger):
        super().__init__(settings, backbone, tagger)
        names = map(str.strip, settings.tag_names.split(",")) if settings.tag_names else ()
        self.has_own_labels = settings.scheme == "own"
        labelling = Labelling(settings.label_field, self.has_own_labels, tuple(names))
        self.corpus = labelled_texts(labelling)

    @property
    def scheme(self) -> str:
        return "paper" if self.settings.scheme == "auto" else self.settings.scheme

    @functools.cached_property
    def types(self) -> tuple[str, ...]:
        if not self.has_own_labels:
            return scheme_types(self.scheme)
        return tuple(dict.fromkeys([OTHER, *self.settings.labels]))

    @functools.cached_property
    def head_classes(self) -> tuple[str, ...]:
        """The class of each row of the head. A stock one may have several rows for a class."""
        return tuple(map(label_of, self.settings.head_tags)) or self.types

    @functools.cached_property
    def model(self) -> TokenClassifier:
        return TokenClassifier(self.backbone.config, len(self.head_classes))

    def weight_labels(self) -> WeightLabels:
        return {("classifier",): self.head_classes}

    def as_transformers(self) -> tuple[str, dict[str, Any]]:
        # transformers' pipeline leaves out the tokens of class O, and no others.
        tags = self.settings.head_tags or (OUTSIDE, *self.types[1:])
        ids = {tag: index for index, tag in enumerate(tags)}
        return "ForTokenClassification", {"id2label": dict(enumerate(tags)), "label2id": ids}

    def own_labels(self) -> tuple[str, ...]:
        return self.types if self.has_own_labels else ()

    def parse(self, row: Row) -> LabelledText:
        return LabelledText(row.text("text"))

    def prepare(self, records: list[LabelledText]) -> list[LabelledText]:
        if self.settings.scheme == "paper":
            _report_folding(records)
        if self.has_own_labels and self.settings.labels:
            label_sets.report_unknown_labels(records, self.types)
        if self.settings.unlabelled == "ignore":
            return list(map(_with_untyped_numerals, records))
        return records

    def select(
        self, train: list[LabelledText], pretrain: list[LabelledText], held_out: list[LabelledText]
    ) -> tuple[list[LabelledText], list[LabelledText]]:
        if self.settings.scheme == "auto" and not _folded_types(train + pretrain):
            _report_folding(held_out)
        if self.has_own_labels and not self.settings.labels:
            label_sets.report_unknown_labels(held_out, label_sets.count_labels(train + pretrain))
        train = [text for text in train if self.settings.extra_sentences or not text.extra]
        return train, pretrain

    def draw(self, train: list[LabelledText], seed: int) -> list[LabelledText]:
        if not self.settings.few_shot:
            return train
        if self.settings.few_shot_draw == "random":
            train = [train[index] for index in np.random.default_rng(seed).permutation(len(train))]
        kinds: Sequence[str] = _FEW_SHOT_TYPES
        if self.has_own_labels:
            kinds = [kind for kind in label_sets.gather_labels(train, ()) if kind != OTHER]
        samples: dict[LabelledText, None] = {}
        for kind in kinds:
            fitting = (text for text in train if _has_label(text, kind))
            fresh = [text for text in dict.fromkeys(fitting) if text not in samples]
            if len(fresh) < self.settings.few_shot:
                raise NumeracyError(
                    f"model.few_shot is {self.settings.few_shot}, but the training data has only"
                    f" {len(fresh)} samples of {kind}"
                )
            samples |= dict.fromkeys(fresh[: self.settings.few_shot])
        return list(samples)

    def fit(self, train: list[LabelledText], pretrain: list[LabelledText]) -> Self:
        if self.has_own_labels:
            outside = [OTHER] if self.settings.unlabelled == "other" else []
            labels = label_sets.gather_labels(train + pretrain, [*outside, *self.settings.labels])
            _log.info("Labels: %s.", ", ".join(labels))
            return self.with_settings(labels=labels, head_tags=())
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
            labels[pieces.covering(start, end)] = self._index_of(kind)
        return labels

    def _index_of(self, label: str) -> int:
        name = label if self.has_own_labels or label == UNTYPED else fold(label, self.scheme)
        return self._indices.get(name.casefold(), _UNLABELLED)

    @functools.cached_property
    def _indices(self) -> dict[str, int]:
        return {kind.casefold(): index for index, kind in enumerate(self.types)}

    @functools.cached_property
    def _choices(self) -> tuple[str, ...]:
        """What a numeral can be: not OTHER, if that class was taught only for words."""
        return self.settings.labels if self.has_own_labels else self.types

    @functools.cached_property
    def _rows_of_choices(self) -> Bool[np.ndarray, "rows choices"]:
        return np.equal.outer(self.head_classes, self._choices)

    def _probabilities(
        self, logits: Float[np.ndarray, "numerals rows"]
    ) -> Float[np.ndarray, "numerals choices"]:
        is_used = self._rows_of_choices.any(1)
        return softmax(logits[:, is_used]) @ self._rows_of_choices[is_used]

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
            beliefs = self._probabilities(output["logits"])
            for numeral, probabilities in zip(example.note, beliefs, strict=True):
                best = np.argsort(-probabilities)[: top_k or 1]
                ranked = {self._choices[i]: round(float(probabilities[i]), 4) for i in best}
                kind, score = next(iter(ranked.items()))
                fields = msgspec.to_builtins(numeral) | {"type": kind, "score": score}
                typed.append(fields | ({"types": ranked} if top_k else {}))
        return {"numerals": typed}

    def score(self, records: Sequence[LabelledText], predictions: Sequence[Prediction]) -> Metrics:
        found = [prediction["numerals"] for prediction in predictions]
        if self.has_own_labels:
            return score_own_labels(records, found, self.types)
        return score_types(records, found, self.scheme)

    @classmethod
    def outcome(cls, record: dict[str, Any], prediction: Prediction) -> Outcome:
        labelled_text, found = msgspec.convert(record, LabelledText), prediction["numerals"]
        text = labelled_text.text
        labels = [label for label in labelled_text.numerals if label.type != UNTYPED]
        guessed = [numeral["type"] for numeral in found]
        if {*guessed, *(label.type for label in labels)} <= set(ALL_TYPES):
            scores = _few_shot_scores(score_types([labelled_text], [found], "paper")["confusion"])
            labels = [label._replace(type=fold(label.type, "paper")) for label in labels]
        else:
            metrics = score_own_labels([labelled_text], [found], [OTHER, *guessed])
            scores = {"accuracy": (metrics["accuracy"] * metrics["numerals"], metrics["numerals"])}
        truth = (f"{text[start:end]} {kind}" for start, end, kind in labels)
        guess = (f"{numeral['text']} {numeral['type']}" for numeral in found)
        return Outcome(text, ", ".join(truth), ", ".join(guess), scores)


def _few_shot_scores(confusion: dict[str, dict[str, int]]) -> dict[str, tuple[float, float]]:
    scores: dict[str, tuple[float, float]] = {}
    for kind in _FEW_SHOT_TYPES:
        labelled = sum(confusion[kind].values())
        predicted = sum(row[kind] for row in confusion.values())
        scores[f"by_type.{kind}.f1"] = (200 * confusion[kind][kind], labelled + predicted)
    return scores


def _has_label(text: LabelledText, kind: str) -> bool:
    return any(label.type.casefold() == kind.casefold() for label in text.numerals)


def _with_untyped_numerals(text: LabelledText) -> LabelledText:
    """Marks each numeral that has no label, so that it is neither taught nor scored."""
    unlabelled = (n for n in find_numerals(text.text) if not text.has_label_at(n.start, n.end))
    untyped = (Label(numeral.start, numeral.end, UNTYPED) for numeral in unlabelled)
    return dataclasses.replace(text, numerals=tuple(sorted([*text.numerals, *untyped])))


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
