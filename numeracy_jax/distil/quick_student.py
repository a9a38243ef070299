"""Trains the bundled tagger's quick stage. That takes minutes, so it keeps no checkpoints."""

import functools
from typing import Any

import jax
import numpy as np
import optax
import tqdm
from jaxtyping import Array, Float

from numeracy_jax.distil.student_data import SoftLabelled, varied
from numeracy_jax.models.batch import Params
from numeracy_jax.models.matmul import matmul
from numeracy_jax.numerals.types import ALL_TYPES
from numeracy_jax.tagger.lexicon import MARKS, PAD, REACH, UNKNOWN, Lexicon
from numeracy_jax.tagger.window_classifier import WindowClassifier

_FEATURES = 64
_BATCH = 512
_LEARNING_RATE = 3e-3
_WORD_DROPOUT = 0.04


def train_quick_stage(
    dataset: SoftLabelled,
    lexicon: Lexicon,
    pretrained: Float[np.ndarray, "tokens width"],
    epochs: int,
    dtype: str,
) -> Params:
    """A token's vector is a learned map of its pretrained one, plus a correction of its own.

    The map is what carries over to words that the training text lacks.
    """
    model = WindowClassifier(len(ALL_TYPES), MARKS, dtype)
    table = jax.numpy.asarray((pretrained - pretrained.mean(0)) / pretrained.std())
    random, key = np.random.default_rng(0), jax.random.key(0)
    blank = np.zeros((1, 2 * REACH + 1, _FEATURES), np.float32), np.ones(1, np.int32)
    params = {
        "layers": model.init(key, *blank)["params"],
        "map": 0.02 * jax.random.normal(key, (table.shape[1], _FEATURES)),
        "correction": jax.numpy.zeros((len(table), _FEATURES)),
    }
    batch_size = min(_BATCH, len(dataset.beliefs))
    steps = len(dataset.beliefs) // batch_size
    rate = optax.warmup_cosine_decay_schedule(0, _LEARNING_RATE, steps // 2, epochs * steps)
    optimizer = optax.adamw(rate, weight_decay=0.1)

    def loss(params: Params, table: Array, batch: tuple[Array, ...], key: Array) -> Array:
        ids, marks, beliefs = batch
        mapped = matmul(table[ids.ravel()], params["map"], dtype).reshape(*ids.shape, -1)
        vectors = mapped + params["correction"][ids]
        logits = model.apply({"params": params["layers"]}, vectors, marks, rngs={"dropout": key})
        return optax.softmax_cross_entropy(logits, beliefs).mean()

    @functools.partial(jax.jit, donate_argnums=0)
    def step(state: Any, table: Array, batch: tuple[Array, ...], number: int) -> Any:
        params, moments = state
        grads = jax.grad(loss)(params, table, batch, jax.random.fold_in(key, number))
        updates, moments = optimizer.update(grads, moments, params)
        return optax.apply_updates(params, updates), moments

    state, rounded = (params, optimizer.init(params)), table.astype(dtype)
    for epoch in tqdm.trange(epochs, desc="quick stage", unit="epoch"):
        ids, marks = next(varied(dataset, lexicon, random).stream.windows())
        ids[(random.random(ids.shape) < _WORD_DROPOUT) & (marks == 0) & (ids != PAD)] = UNKNOWN
        order = random.permutation(len(ids))[: steps * batch_size].reshape(steps, batch_size)
        for number, at in enumerate(order, epoch * steps):
            state = step(state, rounded, (ids[at], marks[at, REACH], dataset.beliefs[at]), number)
        jax.block_until_ready(state)
    params = state[0]
    return jax.device_get(
        {"layers": params["layers"], "word": table @ params["map"] + params["correction"]}
    )
