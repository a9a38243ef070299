"""The teacher's beliefs about unlabelled text, kept in shards so that labelling can resume."""

import hashlib
import io
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import tqdm
from etils import epath
from jaxtyping import Float

from numeracy_jax.formats.atomic import atomic_output
from numeracy_jax.inference.predictor import Predictor
from numeracy_jax.numerals.types import ALL_TYPES

Beliefs = Float[np.ndarray, "numerals types"]

SHARD = 4096  # texts


class Belief(NamedTuple):
    """The probability of each type, for the numeral at `start:end`."""

    start: int
    end: int
    probabilities: Float[np.ndarray, " types"]


def label_all(teacher: Predictor, texts: Sequence[str], folder: epath.Path) -> list[list[Belief]]:
    """Each text's beliefs. `folder` must be this teacher's alone."""
    labels: list[list[Belief]] = []
    for first in tqdm.trange(0, len(texts), SHARD, desc="label", unit="shard"):
        labels += _label_shard(teacher, texts[first : first + SHARD], folder)
    return labels


def _label_shard(
    teacher: Predictor, texts: Sequence[str], folder: epath.Path
) -> list[list[Belief]]:
    file = folder / f"{hashlib.sha256(repr(texts).encode()).hexdigest()[:16]}.npy"
    if not file.exists():
        rows = []
        for index, prediction in enumerate(teacher.stream(texts, top_k=len(ALL_TYPES))):
            for numeral in prediction["numerals"]:
                probabilities = [numeral["types"][kind] for kind in ALL_TYPES]
                rows.append([index, numeral["start"], numeral["end"], *probabilities])
        folder.mkdir(parents=True, exist_ok=True)
        with atomic_output(file) as stream:
            np.save(stream, np.array(rows, np.float64))

    labels: list[list[Belief]] = [[] for _ in texts]
    for row in np.load(io.BytesIO(file.read_bytes())):
        index, start, end = map(int, row[:3])
        labels[index].append(Belief(start, end, row[3:]))
    return labels
