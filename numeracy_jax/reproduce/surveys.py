"""The papers' tables that describe data, and so need no training."""

import collections
import dataclasses
from collections.abc import Callable
from typing import Any, NamedTuple

from numeracy_jax.data.cloze import statistics
from numeracy_jax.data.cloze.corpus import CLOZE
from numeracy_jax.data.cloze.questions import ClozeQuestion
from numeracy_jax.data.corpus import Corpus
from numeracy_jax.data.labelled_texts import LABELLED_TEXTS, LabelledText
from numeracy_jax.data.titles import TITLES, Title
from numeracy_jax.experiments.config import DataSettings
from numeracy_jax.experiments.datasets import load_datasets
from numeracy_jax.numerals.scanner import find_numerals
from numeracy_jax.numerals.types import PAPER_TYPES, fold
from numeracy_jax.tasks.fitb.blanks import blank_title
from numeracy_jax.tasks.fitb.metrics import magnitude_shares

Figures = dict[str, float]


@dataclasses.dataclass(frozen=True)
class Surveyed:
    data: str  # its fingerprint
    figures: Figures


class Survey(NamedTuple):
    source: str  # the flag that names its data
    corpus: Corpus[Any]
    measure: Callable[[list[Any]], Figures]

    def take(self, data: DataSettings) -> Figures:
        """Measures all the splits together."""
        datasets = load_datasets(self.corpus, data)
        held_out = [record for records in datasets.held_out.values() for record in records]
        figures = self.measure(datasets.train + held_out)
        return {name: round(figure, 4) for name, figure in figures.items()}


def _type_counts(texts: list[LabelledText]) -> Figures:
    labels = (label.type for text in texts if not text.extra for label in text.numerals)
    counts = collections.Counter(fold(label, "paper") for label in labels)
    return {kind: counts[kind] for kind in PAPER_TYPES}


def _magnitudes(titles: list[Title]) -> Figures:
    """Of the number that FITB masks in each title."""
    blanked = filter(None, (blank_title(title, find_numerals(title.text)) for title in titles))
    return magnitude_shares([title.blanks[0].value or 0 for title in blanked])


def _differences(questions: list[ClozeQuestion]) -> Figures:
    counts = statistics.difference_counts(questions)
    return {band: 100 * count / len(questions) for band, count in counts.items()}


SURVEYS = {
    "nuer_types": Survey("squad", LABELLED_TEXTS, _type_counts),
    "fitb_magnitudes": Survey("titles", TITLES, _magnitudes),
    "cloze_differences": Survey("nquad", CLOZE, _differences),
    "cloze_sentences": Survey("nquad", CLOZE, statistics.similarities),
}
