"""A task outside the package: how large is the number that a text's [MASK] hides?

numeracy train --config=examples/magnitude.py --config.data.path=titles.txt --workdir=runs/magnitude
"""

import dataclasses
import functools
import math

import numpy as np

from numeracy_jax import find_numerals
from numeracy_jax.batching.examples import Example
from numeracy_jax.data.corpus import Corpus, Entry, own_split
from numeracy_jax.experiments.config import make_config
from numeracy_jax.models.token_classifier import TokenClassifier
from numeracy_jax.tasks.task import Task


@dataclasses.dataclass(frozen=True)
class Blank:
    before: str
    after: str
    magnitude: float = 0.0  # log10 of the number


@dataclasses.dataclass(frozen=True)
class Settings:
    context: int = 24  # tokens on each side of the blank
    mean: float = 0.0  # of the training magnitudes; `fit` sets it


def read_blanks(rows):
    """Each positive number of a text is a record. A text's records stay in one split."""
    for row in rows:
        text = row.text("text")
        for numeral in find_numerals(text):
            if numeral.value and numeral.value > 0:
                blank = Blank(text[: numeral.start], text[numeral.end :], math.log10(numeral.value))
                yield Entry(blank, text, own_split(row))


class Magnitude(Task[Blank, Settings]):
    name = "magnitude"
    purpose = "Estimates the order of magnitude of a masked number."
    settings_type = Settings
    corpus = Corpus("blanks", Blank, ("text",), read_blanks)
    metric = "mean_error"
    lower_is_better = True
    fields = ("text",)
    example_record = {"text": "The league sold [MASK] seats."}  # noqa: RUF012

    @functools.cached_property
    def model(self):
        return TokenClassifier(self.backbone.config, classes=1)

    def fit(self, train, pretrain):
        return self.with_settings(mean=float(np.mean([blank.magnitude for blank in train])))

    def parse(self, row):
        before, mask, after = row.text("text").partition("[MASK]")
        if not mask:
            raise row.error("the text has no [MASK]")
        return Blank(before, after)

    def encode(self, records, training):
        reach = self.settings.context
        befores = self.tokenizer.ids([blank.before for blank in records])
        afters = self.tokenizer.ids([blank.after for blank in records])
        for blank, before, after in zip(records, befores, afters, strict=True):
            before, after = before[max(len(before) - reach, 0) :], after[:reach]
            ids = self.tokenizer.single([*before, self.tokenizer.mask, *after])
            target = blank.magnitude - self.settings.mean
            yield [Example(ids, reads=[1 + len(before)], features={"target": [target]})]

    def loss(self, outputs, batch):
        errors = abs(outputs["logits"][..., 0] - batch.features["target"])
        return (errors * batch.filled).sum(), batch.filled.sum()

    def decode(self, record, examples, outputs, top_k):
        return {"magnitude": round(self.settings.mean + float(outputs[0]["logits"][0, 0]), 3)}

    def score(self, records, predictions):
        truths = np.array([blank.magnitude for blank in records])
        guesses = np.array([prediction["magnitude"] for prediction in predictions])
        return {
            "mean_error": float(abs(guesses - truths).mean()),
            "mean_error_of_mean": float(abs(self.settings.mean - truths).mean()),
        }


def get_config(preset=""):
    return make_config(Magnitude, preset, {"": {"train.epochs": 2, "train.head_rate_factor": 10.0}})
