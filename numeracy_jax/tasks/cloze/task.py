"""Picks the number that fills a headline's blank, given the article (Chen et al., 2021)."""

import dataclasses
import functools
import math
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import Annotated, Any, ClassVar, Literal

import flax.linen as nn
import msgspec
import numpy as np
from jaxtyping import Int
from msgspec import Meta

from numeracy_jax.batching.examples import Example
from numeracy_jax.data.cloze.corpus import CLOZE
from numeracy_jax.data.cloze.questions import ClozeQuestion, option_value, read_question
from numeracy_jax.formats.rows import Row
from numeracy_jax.models.batch import Batch, Outputs
from numeracy_jax.models.encoder import EncoderConfig
from numeracy_jax.tasks.cloze.aligner import Aligner
from numeracy_jax.tasks.cloze.features import Hints
from numeracy_jax.tasks.cloze.inputs import MENTION, Layouts
from numeracy_jax.tasks.cloze.nemo import EmbeddingSimilarity, Nemo
from numeracy_jax.tasks.task import ExampleOutputs, Loss, Metrics, Outcome, Prediction, Task

Kind = Literal[
    "nemo", "bert_bigru", "options_only", "bert", "bert_cnn", "similarity", "aligner", "features"
]

# Each kind's model, and how a question is laid out for it.
_KINDS: dict[Kind, tuple[Callable[[EncoderConfig], nn.Module], Callable[..., Example]]] = {
    "nemo": (lambda config: Nemo(config, "bigru", numeral=True), Layouts.pairs),
    "bert_bigru": (lambda config: Nemo(config, "bigru", numeral=False), Layouts.pairs),
    "options_only": (lambda config: Nemo(config, None, numeral=True), Layouts.options),
    "bert": (lambda config: Nemo(config, "cls", numeral=False), Layouts.pairs),
    "bert_cnn": (lambda config: Nemo(config, "cnn", numeral=False), Layouts.pairs),
    "similarity": (EmbeddingSimilarity, Layouts.singles),
    "aligner": (
        lambda config: Aligner(dataclasses.replace(config, entities=MENTION)),
        Layouts.mentions_in_place,
    ),
    "features": (lambda config: Aligner(None), Layouts.mentions),
}

_DIGITS = 6  # of a probability


@dataclasses.dataclass(frozen=True)
class ClozeSettings:
    kind: Kind = "nemo"
    layers: Annotated[int, Meta(ge=0)] = 0  # keep only the encoder's lowest layers; 0 keeps all
    context_tokens: Annotated[int, Meta(gt=0)] = 64  # the most that a segment holds of the article
    hints: Hints = "ranks"  # what the aligner may learn from the way that options are chosen


class Cloze(Task[ClozeQuestion, ClozeSettings]):
    name = "cloze"
    purpose = "Picks the number that fills a headline's blank, given the article."
    settings_type = ClozeSettings
    corpus = CLOZE
    metric = "accuracy"
    fields = ("article", "stem", "options")
    example_record: ClassVar = {
        "article": "On October 16, 2012, the league sold 70,000 seats in 3 hours.",
        "stem": "League sells out in ___ hours",
        "options": ["3", "16", "2012", "70,000"],
    }

    @functools.cached_property
    def model(self) -> nn.Module:
        config = self.backbone.config
        layers = min(self.settings.layers or config.layers, config.layers)
        build, _ = _KINDS[self.settings.kind]
        return build(dataclasses.replace(config, layers=layers))

    def parse(self, row: Row) -> ClozeQuestion:
        return read_question(row)

    def encode(self, records: Sequence[ClozeQuestion], training: bool) -> Iterator[list[Example]]:
        settings, max_length = self.settings, self.backbone.config.max_length
        layouts = Layouts(self.tokenizer, settings.context_tokens, max_length, settings.hints)
        _, lay_out = _KINDS[settings.kind]
        for record in records:
            options = _in_order(record)
            example = lay_out(layouts, ClozeQuestion(record.article, record.stem, options))
            is_answer = np.zeros(len(example.reads), bool)
            if record.answer is not None:
                is_answer[_slots(example)[options.index(record.right_option)]] = True
            yield [example._replace(features={**example.features, "is_answer": is_answer})]

    def loss(self, outputs: Outputs, batch: Batch) -> Loss:
        is_answer = batch.features["is_answer"]
        return -(outputs["log_probability"] * is_answer).sum(), is_answer.sum()

    def decode(
        self,
        record: ClozeQuestion,
        examples: list[Example],
        outputs: list[ExampleOutputs],
        top_k: int | None,
    ) -> Prediction:
        options = _in_order(record)
        read = np.exp(outputs[0]["log_probability"][_slots(examples[0])])
        probabilities = dict(zip(options, read.tolist(), strict=True))
        ranked = sorted(options, key=lambda option: -probabilities[option])
        shares = [probabilities[option] / record.options.count(option) for option in record.options]
        prediction = {
            "answer": ranked[0],
            "index": record.options.index(ranked[0]),
            "probabilities": [round(share, _DIGITS) for share in shares],
        }
        if top_k:
            prediction["ranking"] = ranked[:top_k]
        if unread := examples[0].note:
            prediction["unread_tokens"] = unread
        return prediction

    def score(self, records: Sequence[ClozeQuestion], predictions: Sequence[Prediction]) -> Metrics:
        right, losses = [], []
        for record, prediction in zip(records, predictions, strict=True):
            right.append(prediction["answer"] == record.right_option)
            losses.append(-math.log(max(prediction["probabilities"][record.answer], 10**-_DIGITS)))
        return {
            "accuracy": 100 * fmean(right),
            "log_loss": fmean(losses),
            "partly_read": 100 * fmean("unread_tokens" in prediction for prediction in predictions),
        }

    @classmethod
    def runs_encoder(cls, settings: ClozeSettings) -> bool:
        return settings.kind not in ("features", "options_only")

    @classmethod
    def outcome(cls, record: dict[str, Any], prediction: Prediction) -> Outcome:
        question, answer = msgspec.convert(record, ClozeQuestion), prediction["answer"]
        scores = {"accuracy": (100.0 * (answer == question.right_option), 1.0)}
        asked = f"{question.stem} ({' / '.join(question.options)})"
        return Outcome(asked, question.right_option, answer, scores)


def _in_order(question: ClozeQuestion) -> tuple[str, ...]:
    """The options as models see them, so that not even a tie depends on their given order."""
    return tuple(sorted(set(question.options), key=lambda option: (option_value(option), option)))


def _slots(example: Example) -> Int[np.ndarray, " options"]:
    """The first slot of each option, which holds the option's whole probability."""
    return np.unique(example.features["option"], return_index=True)[1]


TASK = Cloze
