"""The figures of Sundararaman et al. (2022), of Chen, Huang and Chen (2021), and of peers."""

from collections.abc import Sequence
from typing import NamedTuple

TYPES = ("YEAR", "COUNT", "PERCENTAGE", "AGE", "SIZE", "DATE")  # in the order of Table 2
TOPS = tuple(f"test.top_{k}" for k in (1, 2, 5, 10))
_DISTANCES = tuple(f"test.dist_{k}" for k in (1, 2, 5, 10))
ANSWERS = ("test.exact_match", "test.f1")


class Published(NamedTuple):
    encoder: str
    metrics: dict[str, float]  # under the keys that our runs use


def type_metrics(split: str, measure: str) -> list[str]:
    """The key of each type, and then of the total."""
    return [*(f"{split}.by_type.{kind}.{measure}" for kind in TYPES), f"{split}.{measure}"]


def _by_type(split: str, **measures: Sequence[float]) -> dict[str, float]:
    pairs = (zip(type_metrics(split, name), row, strict=False) for name, row in measures.items())
    return {metric: figure for row in pairs for metric, figure in row}


def _row(encoder: str, metrics: Sequence[str], *figures: float) -> Published:
    return Published(encoder, dict(zip(metrics, figures, strict=True)))


_TABLE_2 = _by_type(
    "test",
    precision=(98.61, 88.66, 95.08, 94.12, 87.84, 100.00, 95.38),
    recall=(98.99, 95.91, 96.67, 88.89, 84.42, 100.00, 97.24),
    f1=(98.80, 92.15, 95.87, 91.43, 86.09, 100.00, 96.30),
) | _by_type(
    "out_of_domain",
    precision=(97.96, 92.00, 91.67, 75.00, 54.55, 96.88, 94.26),
    recall=(96.48, 81.01, 95.65, 7.14, 30.00, 85.94, 84.14),
    f1=(97.21, 86.16, 93.62, 13.04, 38.71, 91.09, 88.91),
)
_FEW_SHOT = _by_type("test", precision=(87.09, 76.27), recall=(97.32, 89.59), f1=(91.92, 82.39))
_FULL = _by_type("test", precision=(91.15, 80.53), recall=(98.49, 95.33), f1=(94.68, 87.31))
_FILLERS = TOPS + _DISTANCES

# fmt: off
RESULTS = {
    "nuer":                 Published("BERT", _TABLE_2),
    "nuer_few_shot":        Published("BERT", _FEW_SHOT),
    "nuer_full":            Published("BERT", _FULL),  # Table 3's, which differs from Table 2's
    "jem_baseline":         _row("BERT-base", ANSWERS, 90.66, 90.71),
    "jem":                  _row("BERT-base", ANSWERS, 91.17, 91.33),
    "jem_roberta_baseline": _row("RoBERTa-base", ANSWERS, 95.83, 95.88),
    "jem_roberta":          _row("RoBERTa-base", ANSWERS, 96.84, 96.95),
    "jem_large_baseline":   _row("BERT-large", ANSWERS, 93.19, 93.28),
    "jem_large":            _row("BERT-large", ANSWERS, 94.83, 95.01),
    "fitb_baseline":        _row("DistilBERT", _FILLERS, 36.88, 52.51, 71.57, 79.84,
                                                         624, 1279.06, 3275.22, 8240.56),
    "fitb_type_given":      _row("DistilBERT", _FILLERS, 37.69, 53.90, 73.10, 81.47,
                                                         554, 1110, 2829.73, 6435.14),
    "cloze_similarity":     _row("BERT", ["test.accuracy"], 57.30),
    "cloze_bert":           _row("BERT", ["test.accuracy"], 66.41),
    "cloze_bert_bigru":     _row("BERT", ["test.accuracy"], 67.15),
    "cloze_bert_cnn":       _row("BERT", ["test.accuracy"], 63.92),
    "cloze_nemo":           _row("BERT", ["test.accuracy"], 69.95),
    "cloze_options_only":   _row("BERT", ["test.accuracy"], 55.56),
}

# The exact match of rajpurkar/SQuAD-explorer's predictions, on the dev set's numeric questions.
SQUAD_DEV = {"a BERT ensemble": 95.2, "r-net+": 94.0, "Match-LSTM": 84.2}
# From the README of clulab/numeval-2024.
NUMEVAL_DEV = {"Flan-T5, with 783 million parameters": 90.2, "T5": 88.1, "DistilRoBERTa": 79.8}

SURVEYS: dict[str, dict[str, float]] = {
    "nuer_types": {
        "YEAR": 4355, "COUNT": 1800, "PERCENTAGE": 291, "AGE": 82, "SIZE": 447, "DATE": 418,
    },
    "fitb_magnitudes": {
        "decimal": 23.24, "1": 37.53, "2": 25.36, "3": 12.21,
        "4": 1.12, "5": 0.29, "6": 0.23, ">6": 0.01,
    },
    "cloze_differences": {
        "0 <= d < 1": 35.93, "1 <= d < 2": 27.15, "2 <= d < 4": 14.78, "4 <= d < 6": 5.10,
        "6 <= d < 8": 2.58, "8 <= d < 10": 2.03, "d >= 10": 12.90,
    },
    "cloze_sentences": {
        "MLIPNS": 19.65, "Cosine similarity": 40.26,
        "Overlap coefficient": 45.09, "Monge-Elkan": 48.28,
    },
}
# fmt: on
