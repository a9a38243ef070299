"""Scores predicted number types against labels, a numeral at a time."""

import collections
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from numeracy_jax.data.labelled_texts import UNTYPED, LabelledText
from numeracy_jax.numerals.types import OTHER, PAPER_TYPES, fold, scheme_types

Found = Sequence[dict[str, Any]]  # a text's numerals, as `numeracy tag` writes them
Pairs = collections.Counter[tuple[str, str]]  # (label, prediction)
Judged = list[tuple[str, str, float | None]]  # each numeral's label, prediction and confidence


def score_types(
    texts: Sequence[LabelledText], found: Sequence[Found], scheme: str
) -> dict[str, Any]:
    judged = _judge(texts, found, lambda label: fold(label, scheme))
    folded = collections.Counter((fold(a, "paper"), fold(b, "paper")) for a, b, _ in judged)
    six_type_f1 = _precision_recall(folded, PAPER_TYPES)["f1"]
    return _metrics(judged, scheme_types(scheme)) | {"six_type_f1": six_type_f1}


def score_own_labels(
    texts: Sequence[LabelledText], found: Sequence[Found], types: Sequence[str]
) -> dict[str, Any]:
    """`types` are the model's, OTHER first. A label that it lacks is a class that it misses."""
    spellings = {kind.casefold(): kind for kind in types}
    judged = _judge(texts, found, lambda label: spellings.setdefault(label.casefold(), label))
    metrics = _metrics(judged, tuple(spellings.values()))
    present = [each["f1"] for each in metrics["by_type"].values() if each["support"]]
    return metrics | {"macro_f1": sum(present) / max(len(present), 1)}


def _judge(
    texts: Sequence[LabelledText], found: Sequence[Found], class_of: Callable[[str], str]
) -> Judged:
    return [
        (class_of(label), numeral.get("type") or OTHER, numeral.get("score"))
        for text, numerals in zip(texts, found, strict=True)
        for label, numeral in _match(text, numerals)
        if label != UNTYPED
    ]


def _metrics(judged: Judged, types: Sequence[str]) -> dict[str, Any]:
    pairs = collections.Counter((label, guess) for label, guess, _ in judged)
    return {
        **_precision_recall(pairs, types[1:]),
        "accuracy": 100 * sum(pairs[kind, kind] for kind in types) / max(len(judged), 1),
        "calibration_error": _calibration_error([(p, a == b) for a, b, p in judged if p]),
        "numerals": len(judged),
        "by_type": {kind: _precision_recall(pairs, [kind]) for kind in types[1:]},
        "confusion": {label: {guess: pairs[label, guess] for guess in types} for label in types},
    }


def _match(text: LabelledText, numerals: Found) -> Iterator[tuple[str, dict[str, Any]]]:
    """Pairs labels and numerals by overlap, since a label holds no sign or leading dot.

    A label over several numerals, such as a whole date, is judged at the first of them.
    """
    at = 0
    for label in text.numerals:
        while at < len(numerals) and numerals[at]["end"] <= label.start:
            at += 1
        overlaps = at < len(numerals) and numerals[at]["start"] < label.end
        yield label.type, numerals[at] if overlaps else {}
    for numeral in numerals:
        if not text.has_label_at(numeral["start"], numeral["end"]) and needs_label(numeral["text"]):
            yield OTHER, numeral


def needs_label(numeral: str) -> bool:
    """Unlabelled digits count as OTHER. Labels needn't cover "a million" or "½"."""
    return any("0" <= character <= "9" for character in numeral)


def _precision_recall(pairs: Pairs, types: Sequence[str]) -> dict[str, float]:
    right = sum(pairs[kind, kind] for kind in types)
    labelled = sum(count for (label, _), count in pairs.items() if label in types)
    predicted = sum(count for (_, guess), count in pairs.items() if guess in types)
    return {
        "precision": 100 * right / max(predicted, 1),
        "recall": 100 * right / max(labelled, 1),
        "f1": 200 * right / max(predicted + labelled, 1),
        "support": labelled,
    }


def _calibration_error(outcomes: list[tuple[float, bool]], bins: int = 10) -> float:
    """The mean gap between confidence and accuracy, over equal-width bins of confidence."""
    confidence, right = np.array(outcomes, float).reshape(-1, 2).T
    gaps = np.bincount(np.minimum(confidence * bins, bins - 1).astype(int), confidence - right)
    return float(100 * np.abs(gaps).sum() / max(len(outcomes), 1))
