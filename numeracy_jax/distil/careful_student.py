"""Trains the bundled tagger's careful stage: the lower layers of a pretrained encoder."""

import dataclasses
import itertools
from collections.abc import Iterator
from typing import Any

import jax
import numpy as np
import optax
from etils import epath
from jaxtyping import Array, Float

from numeracy_jax.batching.examples import Example, ExampleStore
from numeracy_jax.batching.packing import plan_training
from numeracy_jax.batching.windows import windows
from numeracy_jax.distil.student_data import SoftLabelled, varied
from numeracy_jax.models.batch import Batch, Params
from numeracy_jax.models.encoder import EncoderConfig
from numeracy_jax.models.token_classifier import TokenClassifier
from numeracy_jax.numerals.types import ALL_TYPES
from numeracy_jax.tagger import quantised
from numeracy_jax.tagger.lexicon import END, MARKS, REACH, START, Lexicon
from numeracy_jax.tagger.stages import CarefulStage
from numeracy_jax.training.loop import Trainer
from numeracy_jax.training.settings import TrainSettings

_LAYERS = 3
_LONGEST = 48  # tokens in an example


def shrink(
    config: EncoderConfig, encoder: Params, words: Float[np.ndarray, "tokens width"]
) -> tuple[EncoderConfig, Params]:
    """The student's config, and its first weights."""
    layers = min(_LAYERS, config.layers)
    config = dataclasses.replace(
        config, vocab_size=len(words), layers=layers, positions=_LONGEST, sides=0, entities=MARKS
    )
    random, given = np.random.default_rng(0), encoder["embeddings"]
    embeddings = {
        "word": words,
        "position": given["position"][:_LONGEST] + given["side"][0],
        "entity": np.zeros((MARKS, config.width), np.float32),
        "norm": given["norm"],
    }
    classifier = {
        "kernel": random.normal(0, 0.02, (config.width, len(ALL_TYPES))).astype(np.float32),
        "bias": np.zeros(len(ALL_TYPES), np.float32),
    }
    kept = {f"layer_{index}": encoder[f"layer_{index}"] for index in range(layers)}
    return config, {"encoder": kept | {"embeddings": embeddings}, "classifier": classifier}


def train_careful_stage(
    config: EncoderConfig,
    params: Params,
    dataset: SoftLabelled,
    validation: SoftLabelled,
    lexicon: Lexicon,
    settings: TrainSettings,
    workdir: epath.Path,
) -> Params:
    model, random = TokenClassifier(config, len(ALL_TYPES)), np.random.default_rng(0)

    def loss(params: Params, batch: Batch, key: Array) -> tuple[Array, Array]:
        outputs: Any = model.apply({"params": params}, batch, rngs={"dropout": key})
        beliefs = batch.features["beliefs"]
        return optax.softmax_cross_entropy(outputs["logits"], beliefs).sum(), beliefs.sum()

    def validate(params: Params) -> tuple[float, dict[str, Any]]:
        rounded = quantised.restore(quantised.quantise(params))
        return validation.accuracy(CarefulStage(rounded, config, jax.local_devices()))

    epochs = [list(_examples(varied(dataset, lexicon, random))) for _ in range(settings.epochs)]
    borders = itertools.pairwise(itertools.accumulate(map(len, epochs), initial=0))
    store = ExampleStore(itertools.chain.from_iterable(epochs))
    plan = plan_training(store, [np.arange(*border) for border in borders], settings.batch_size, 0)
    trainer = Trainer(loss, validate, plan, settings, 0, workdir, config.dtype)
    return jax.device_get(trainer.train(params).params)


def _examples(dataset: SoftLabelled) -> Iterator[Example]:
    """Each text's stretch that the tagger would read."""
    ids, marks = dataset.stream
    reads = np.flatnonzero(marks)
    for opens, closes in zip(np.flatnonzero(ids == START), np.flatnonzero(ids == END), strict=True):
        text_reads = reads[slice(*reads.searchsorted([opens, closes]))]
        begin, end = max(opens + 1, text_reads[0] - REACH + 1), min(closes, text_reads[-1] + REACH)
        for seen, owned in windows(int(end - begin), _LONGEST - 2, REACH):
            first, last = reads.searchsorted([begin + owned.start, begin + owned.stop])
            inside = slice(begin + seen.start, begin + seen.stop)
            if first < last:
                yield Example(
                    [START, *ids[inside].tolist(), END],
                    reads[first:last] - inside.start + 1,
                    {"beliefs": dataset.beliefs[first:last]},
                    entities=[0, *marks[inside].tolist(), 0],
                )
