"""One transformer encoder for BERT, RoBERTa, XLM-R, DistilBERT and MiniLM, on packed rows."""

import dataclasses

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int, UInt32

from numeracy_jax.models.batch import Tokens
from numeracy_jax.models.layers import Dense, bert_init, dropout, gather, gelu
from numeracy_jax.models.matmul import matmul


@dataclasses.dataclass(frozen=True)
class EncoderConfig:
    vocab_size: int
    width: int
    layers: int
    heads: int
    feed_forward_width: int
    positions: int  # rows of the position table
    first_position: int = 0  # RoBERTa starts counting after its padding id
    sides: int = 2  # rows of the token type table; DistilBERT has none
    entities: int = 0  # rows of the entity table; none in a stock model
    norm_epsilon: float = 1e-12
    dropout: float = 0.1
    dtype: str = "float32"  # of the operands of matrix products

    @property
    def max_length(self) -> int:
        return self.positions - self.first_position


class Embeddings(nn.Module):
    config: EncoderConfig

    @nn.compact
    def __call__(
        self, tokens: Tokens, added: Float[Array, "rows length width"] | None
    ) -> Float[Array, "rows length width"]:
        config = self.config

        def table(name: str, rows: int) -> Float[Array, "entries width"]:
            return jnp.asarray(self.param(name, bert_init, (rows, config.width)))

        x = table("word", config.vocab_size)[tokens.ids]
        x += table("position", config.positions)[tokens.positions + config.first_position]
        if config.sides:
            x += table("side", config.sides)[jnp.minimum(tokens.sides, config.sides - 1)]
        if config.entities:
            x += jax.nn.one_hot(tokens.entities - 1, config.entities) @ table(
                "entity", config.entities
            )
        return nn.LayerNorm(config.norm_epsilon, name="norm")(x if added is None else x + added)


class Layer(nn.Module):
    """Attention and a feed-forward block, computed at the positions in `x` only."""

    config: EncoderConfig

    @nn.compact
    def __call__(
        self,
        x: Float[Array, "rows queries width"],
        context: Float[Array, "rows length width"],
        bias: Float[Array, "rows 1 queries length"],
        seeds: UInt32[Array, "3"] | None,
    ) -> Float[Array, "rows queries width"]:
        config = self.config
        head_width = config.width // config.heads

        def dense(name: str, y: Array, features: int = config.width) -> Array:
            return Dense(features, config.dtype, name=name)(y)

        def heads(name: str, y: Array) -> Float[Array, "rows heads positions head_width"]:
            return dense(name, y).reshape(*y.shape[:2], config.heads, head_width).swapaxes(1, 2)

        def drop(y: Array, site: int) -> Array:
            return dropout(y, config.dropout, None if seeds is None else seeds[site])

        query = heads("query", x) * head_width**-0.5
        scores = matmul(query, heads("key", context).mT, config.dtype) + bias
        mixed = matmul(drop(jax.nn.softmax(scores), 0), heads("value", context), config.dtype)
        attended = dense("attention_output", mixed.swapaxes(1, 2).reshape(x.shape))
        x = nn.LayerNorm(config.norm_epsilon, name="attention_norm")(x + drop(attended, 1))

        fed = dense("contract", gelu(dense("expand", x, config.feed_forward_width)))
        return nn.LayerNorm(config.norm_epsilon, name="output_norm")(x + drop(fed, 2))


class Encoder(nn.Module):
    """Hidden states at `reads`, or everywhere. Dropout is on when a "dropout" key is given."""

    config: EncoderConfig

    @nn.compact
    def __call__(
        self,
        tokens: Tokens,
        reads: Int[Array, "rows slots"] | None = None,
        added: Float[Array, "rows length width"] | None = None,  # to the embeddings
    ) -> Float[Array, "rows slots width"]:
        config = self.config
        seeds = None
        if self.has_rng("dropout"):
            seeds = jax.random.bits(self.make_rng("dropout"), (config.layers + 1, 3))

        x = Embeddings(config, name="embeddings")(tokens, added)
        x = dropout(x, config.dropout, None if seeds is None else seeds[-1, 0])
        for index in range(config.layers):
            queries, segments = x, tokens.segments
            if reads is not None and index == config.layers - 1:  # nobody would read the rest
                queries, segments = gather(x, reads), jnp.take_along_axis(segments, reads, 1)
            visible = segments[:, None, :, None] == tokens.segments[:, None, None, :]
            x = Layer(config, name=f"layer_{index}")(
                queries, x, jnp.where(visible, 0.0, -1e9), None if seeds is None else seeds[index]
            )
        return x
