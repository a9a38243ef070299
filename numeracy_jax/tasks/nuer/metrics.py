"""Scores predicted number types against labels, a numeral at a time."""

import collections
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from numeracy_jax.data.labelled_texts import UNTYPED, LabelledText
from numeracy_jax.numerals.types import OTHER, PAPER_TYPES, fold, scheme_types

Found = Sequence[dict[str, Any]]  # a text's numerals, as `numeracy tag` writes them
Pairs = collections.Counter[tuple[str, str]]  # (label, prediction)


def score_types(
    texts: Sequence[LabelledText], found: Sequence[Found], scheme: str
) -> dict[str, Any]:
    judged = [
        (fold(label, scheme), numeral.get("type") or OTHER, numeral.get("score"))
        for text, numerals in zip(texts, found, strict=True)
        for label, numeral in _match(text, numerals)
        if label != UNTYPED
    ]
    pairs = collections.Counter((label, guess) for label, guess, _ in judged)
    folded = collections.Counter((fold(a, "paper"), fold(b, "paper")) for a, b, _ in judged)
    types = scheme_types(scheme)
    return {
        **_precision_recall(pairs, types[1:]),
        "six_type_f1": _precision_recall(folded, PAPER_TYPES)["f1"],
        "accuracy": 100 * sum(pairs[kind, kind] for kind in types) / max(len(judged), 1),
        "calibration_error": _calibration_error([(p, a == b) for a, b, p in judged if p]),
        "numerals": len(judged),
        "by_type": {kind: _precision_recall(pairs, [kind]) for kind in types[1:]},
        "confusion": {label: {guess: pairs[label, guess] for guess in types} for label in types},
    }


def _match(text: LabelledText, numerals: Found) -> Iterator[tuple[str, dict[str, Any]]]:
    """Pairs labels and numerals by overlap, since a label holds no sign or leading dot."""
    unlabelled = dict(enumerate(numerals))
    at = 0
    for label in text.numerals:
        while at < len(numerals) and numerals[at]["end"] <= label.start:
            at += 1
        overlaps = at < len(numerals) and numerals[at]["start"] < label.end
        yield label.type, numerals[at] if overlaps else {}
        if overlaps:
            unlabelled.pop(at, None)
    yield from ((OTHER, n) for n in unlabelled.values() if needs_label(n["text"]))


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
