"""Trains the bundled tagger's quick stage.

A token's vector is a learned map of its pretrained one, plus a correction of its own. The map is
what carries over to words that the training text lacks.
"""

import itertools
from collections.abc import Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from etils import epath
from jaxtyping import Array, Float

from numeracy_jax.batching.examples import Example, ExampleStore
from numeracy_jax.batching.packing import plan_training
from numeracy_jax.distil.student_data import SoftLabelled, varied
from numeracy_jax.models.batch import Batch, Params
from numeracy_jax.models.matmul import matmul
from numeracy_jax.numerals.types import ALL_TYPES
from numeracy_jax.tagger.lexicon import MARKS, PAD, REACH, UNKNOWN, Lexicon
from numeracy_jax.tagger.stages import QuickStage
from numeracy_jax.tagger.window_classifier import WindowClassifier
from numeracy_jax.training.loop import Trainer
from numeracy_jax.training.settings import TrainSettings

GROUP = 32  # windows in one of the trainer's examples

_FEATURES = 64
_WORD_DROPOUT = 0.04


def train_quick_stage(
    start: Params | None,
    pretrained: Float[np.ndarray, "tokens width"],
    dataset: SoftLabelled,
    validation: SoftLabelled,
    lexicon: Lexicon,
    settings: TrainSettings,
    dtype: str,
    workdir: epath.Path,
) -> Params:
    """Goes on from the stage `start`, if there is one."""
    model, random = WindowClassifier(len(ALL_TYPES), MARKS, dtype), np.random.default_rng(0)
    table = (pretrained - pretrained.mean(0)) / pretrained.std()
    rounded = jnp.asarray(table, dtype)

    def loss(params: Params, batch: Batch, key: Array) -> tuple[Array, Array]:
        ids, marks, beliefs = (
            batch.features[name].reshape(batch.reads.size, -1)
            for name in ("window", "mark", "beliefs")
        )
        mapped = matmul(rounded[ids.ravel()], params["map"], dtype).reshape(*ids.shape, -1)
        vectors = mapped + params["word"][ids]
        layers = {"params": params["layers"]}
        logits = model.apply(layers, vectors, marks[:, 0], rngs={"dropout": key})
        return optax.softmax_cross_entropy(logits, beliefs).sum(), beliefs.sum()

    def merged(params: Params) -> Params:
        params = jax.device_get(params)
        return {"layers": params["layers"], "word": table @ params["map"] + params["word"]}

    def validate(params: Params) -> tuple[float, dict[str, Any]]:
        return validation.accuracy(QuickStage(merged(params), dtype, jax.local_devices()))

    epochs = [list(_examples(dataset, lexicon, random)) for _ in range(settings.epochs)]
    store = ExampleStore(itertools.chain.from_iterable(epochs))
    members = np.split(np.arange(len(store)), settings.epochs)
    plan = plan_training(store, members, settings.batch_size, 0)
    params = _first_params(start, model, *table.shape)
    return merged(Trainer(loss, validate, plan, settings, 0, workdir).train(params).params)


def _first_params(start: Params | None, model: WindowClassifier, tokens: int, width: int) -> Params:
    if start:
        return start | {"map": np.zeros((width, start["word"].shape[1]), np.float32)}
    key = jax.random.key(0)
    blank = np.zeros((1, 2 * REACH + 1, _FEATURES), np.float32), np.ones(1, np.int32)
    return {
        "layers": model.init(key, *blank)["params"],
        "map": 0.02 * jax.random.normal(key, (width, _FEATURES)),
        "word": np.zeros((tokens, _FEATURES), np.float32),
    }


def _examples(
    dataset: SoftLabelled, lexicon: Lexicon, random: np.random.Generator
) -> Iterator[Example]:
    """One epoch. This stage reads no rows of tokens, so its windows travel as features."""
    ids, marks = next(varied(dataset, lexicon, random).stream.windows())
    is_dropped = (random.random(ids.shape) < _WORD_DROPOUT) & (marks == 0) & (ids != PAD)
    ids[is_dropped] = UNKNOWN
    order = random.permutation(len(ids))
    for first in range(0, len(order), GROUP):
        at = order[first : first + GROUP]
        features = {"window": ids[at], "mark": marks[at, REACH], "beliefs": dataset.beliefs[at]}
        yield Example(ids[at, REACH], np.arange(len(at)), features)
