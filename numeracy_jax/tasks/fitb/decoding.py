"""Turns a belief over classes of numbers into a prediction, and predictions into metrics."""

import collections
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from numeracy_jax.numerals.types import OTHER, fold_into
from numeracy_jax.tasks.fitb import metrics
from numeracy_jax.tasks.fitb.blanks import Blank, Blanked, coin
from numeracy_jax.tasks.fitb.numbers import MAGNITUDES, Number, NumberSpace, Probabilities, shifted
from numeracy_jax.tasks.task import Metrics, Prediction


def describe(
    record: Blanked, beliefs: dict[Blank, Probabilities], space: NumberSpace, top_k: int | None
) -> Prediction:
    """`beliefs` holds each blank's log probabilities."""
    described = []
    for blank, log_probabilities in beliefs.items():
        probabilities = np.exp(log_probabilities)
        entry: dict[str, Any] = {"start": blank.start, "end": blank.end}
        if blank.value is not None:
            entry = {"text": record.text[blank.start : blank.end], **entry}
            entry |= _judged(blank.value, log_probabilities, space)
        count = top_k or (10 if record.is_scored or blank.value is None else 3)
        entry["fillers"] = [
            {"value": value, "probability": _rounded(probability)}
            for value, probability in space.ranked(probabilities, count)
        ]
        entry["median"] = space.median(probabilities)
        entry["magnitude"] = MAGNITUDES[space.by_magnitude(probabilities).argmax()]
        if record.candidates:
            entry["candidates"] = [_judged(n, log_probabilities, space) for n in record.candidates]
        if record.is_scored and blank.value:
            altered = shifted(blank.value, (-1, 1)[coin(f"alter {record.text}", 2)])
            entry["altered"] = _judged(altered, log_probabilities, space)
        described.append(entry)
    has_masks = any(blank.value is None for blank in beliefs)
    return {"masks" if has_masks else "numerals": described}


def score(
    records: Sequence[Blanked],
    predictions: Sequence[Prediction],
    space: NumberSpace,
    types: Sequence[str],
) -> Metrics:
    guesses = [prediction["numerals"][0] for prediction in predictions]
    truths = [guess["value"] for guess in guesses]
    rankings = [[filler["value"] for filler in guess["fillers"]] for guess in guesses]
    of_type = collections.defaultdict(list)
    for index, record in enumerate(records):
        of_type[fold_into(record.blanks[0].type or OTHER, types)].append(index)
    changed = [guess for guess in guesses if "altered" in guess]  # ten times zero is no change
    repeats = [sum(n.value == r.blanks[0].value for n in r.mentioned) > 1 for r in records]
    return {
        **metrics.score_fillers(truths, rankings),
        "median_log_error": metrics.log_error(truths, [guess["median"] for guess in guesses]),
        **metrics.score_magnitudes(truths, [guess["magnitude"] for guess in guesses]),
        "surprise_auc": metrics.area_under_curve(
            [_surprise(guess) for guess in changed],
            [_surprise(guess["altered"]) for guess in changed],
        ),
        "repeated_share": 100 * sum(repeats) / len(records),
        "unlisted_share": 100 * sum(truth not in space.index for truth in truths) / len(records),
        "by_type": {
            kind: metrics.score_fillers(
                [truths[i] for i in indices], [rankings[i] for i in indices]
            )
            | {"examples": len(indices)}
            for kind, indices in sorted(of_type.items())
        },
    }


def _judged(number: Number, log_probabilities: Probabilities, space: NumberSpace) -> dict[str, Any]:
    """Surprise is in bits. A closed list has none to give for a number that it lacks."""
    log_probability = min(space.log_probability(log_probabilities, number), 0.0)
    surprise = (
        round(abs(log_probability) / math.log(2), 3) if math.isfinite(log_probability) else None
    )
    return {
        "value": number,
        "probability": _rounded(math.exp(log_probability)),
        "surprise": surprise,
    }


def _surprise(judged: dict[str, Any]) -> float:
    return math.inf if judged["surprise"] is None else judged["surprise"]


def _rounded(probability: float) -> float:
    return float(f"{probability:.4g}")
