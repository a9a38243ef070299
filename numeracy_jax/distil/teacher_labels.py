"""The teacher's beliefs about unlabelled text, kept in shards so that labelling can resume."""

import hashlib
import io
import math
from collections.abc import Sequence

import numpy as np
import tqdm
from etils import epath
from jaxtyping import Float

from numeracy_jax.formats.atomic import atomic_output
from numeracy_jax.inference.predictor import Predictor
from numeracy_jax.numerals.types import ALL_TYPES

Beliefs = Float[np.ndarray, "numerals types"]

SHARD = 4096  # texts


def label_all(teacher: Predictor, texts: Sequence[str], folder: epath.Path) -> Beliefs:
    shards = tqdm.trange(math.ceil(len(texts) / SHARD), desc="label", unit="shard")
    return np.concatenate([label_shard(teacher, texts, shard, folder) for shard in shards])


def label_shard(
    teacher: Predictor, texts: Sequence[str], shard: int, folder: epath.Path
) -> Beliefs:
    shard_texts = texts[shard * SHARD : (shard + 1) * SHARD]
    file = folder / f"{hashlib.sha256(repr(shard_texts).encode()).hexdigest()[:16]}.npy"
    if not file.exists():
        found = (
            n for p in teacher.stream(shard_texts, top_k=len(ALL_TYPES)) for n in p["numerals"]
        )
        beliefs = np.array([[n["types"][kind] for kind in ALL_TYPES] for n in found], np.float32)
        folder.mkdir(parents=True, exist_ok=True)
        with atomic_output(file) as stream:
            np.save(stream, beliefs)
    return np.load(io.BytesIO(file.read_bytes()))
