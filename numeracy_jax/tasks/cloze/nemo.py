"""NEMo and its baselines (Chen et al., 2021). Each slot is an option."""

from typing import Literal

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from numeracy_jax.models.batch import Batch, Outputs, log_softmax_by_example
from numeracy_jax.models.encoder import Encoder, EncoderConfig
from numeracy_jax.models.layers import gather
from numeracy_jax.tasks.cloze.sequence_layers import BiGru, Convolution, segment_max, segment_mean

CHARACTERS = 128  # ASCII; 0 is padding

_WIDTH = 128
_FILTER_SIZES = (2, 3, 4)


class NumeralEncoder(nn.Module):
    """A BiGRU over an option's characters."""

    width: int = 32

    @nn.compact
    def __call__(self, characters: Int[Array, "rows slots n"]) -> Float[Array, "rows slots width"]:
        flat = characters.reshape(-1, characters.shape[-1])
        embedded = nn.Embed(CHARACTERS, self.width, embedding_init=nn.initializers.normal(1))(flat)
        is_real = flat > 0
        states = BiGru(self.width, name="gru")(embedded, is_real)
        return states.max(1, where=is_real[..., None], initial=-1).reshape(
            *characters.shape[:2], -1
        )


class Nemo(nn.Module):
    """An MLP over a context encoder and a numeral encoder. The baselines leave parts out."""

    config: EncoderConfig
    context: Literal["bigru", "cnn", "cls"] | None  # what sums up the encoder's states
    numeral: bool

    @nn.compact
    def __call__(self, batch: Batch) -> Outputs:
        vectors = [self._read_context(batch)] if self.context else []
        if self.numeral:
            vectors.append(NumeralEncoder(name="numeral")(batch.features["characters"]))
        hidden = jnp.tanh(nn.Dense(_WIDTH, name="hidden")(jnp.concatenate(vectors, -1)))
        logits = nn.Dense(1, name="score")(hidden)[..., 0]
        return {"log_probability": log_softmax_by_example(logits, batch.owners)}

    def _read_context(self, batch: Batch) -> Float[Array, "rows slots width"]:
        states, segments = Encoder(self.config, name="encoder")(batch.tokens), batch.tokens.segments
        if self.context == "cls":
            return gather(states, batch.reads)
        if self.context == "bigru":
            states = BiGru(_WIDTH, name="gru")(states, segments)
        else:
            filters = (Convolution(_WIDTH, size, name=f"filter_{size}") for size in _FILTER_SIZES)
            states = nn.relu(jnp.concatenate([f(states, segments) for f in filters], -1))
        return segment_max(states, segments, batch.reads)


class EmbeddingSimilarity(nn.Module):
    """The cosine between the stem's mean state and each option's. It learns only a temperature."""

    config: EncoderConfig

    @nn.compact
    def __call__(self, batch: Batch) -> Outputs:
        states = jax.lax.stop_gradient(Encoder(self.config, name="encoder")(batch.tokens))

        def direction(reads: Int[Array, "rows slots"]) -> Float[Array, "rows slots width"]:
            mean = segment_mean(states, batch.tokens.segments, reads)
            return mean / jnp.linalg.norm(mean, axis=-1, keepdims=True)

        cosines = (direction(batch.reads) * direction(batch.reads - batch.features["to_stem"])).sum(
            -1
        )
        logits = cosines * jnp.exp(self.param("log_sharpness", nn.initializers.constant(3), (1,)))
        return {"log_probability": log_softmax_by_example(logits, batch.owners)}


class LongestRun(nn.Module):
    """An untrained rule, which takes the option of most merit. It learns only a temperature."""

    @nn.compact
    def __call__(self, batch: Batch) -> Outputs:
        sharpness = jnp.exp(self.param("log_sharpness", nn.initializers.zeros, (1,)))
        logits = batch.features["merit"] * sharpness
        return {"log_probability": log_softmax_by_example(logits, batch.owners)}
