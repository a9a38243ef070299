"""One transformer encoder on packed rows, with BERT's layers or with ModernBERT's."""

import dataclasses

import flax.linen as nn
import jax
import jax.numpy as jnp
from flax import traverse_util
from jaxtyping import Array, Float, Int, UInt32

from numeracy_jax.models import fusion
from numeracy_jax.models.attention import Mask, attention
from numeracy_jax.models.batch import Params, Tokens
from numeracy_jax.models.layers import Affine, Dense, bert_init, dropout, gather, gelu
from numeracy_jax.models.matmul import Backend, matmul
from numeracy_jax.models.rotary import Rotary


@dataclasses.dataclass(frozen=True)
class EncoderConfig:
    vocab_size: int
    width: int
    layers: int
    heads: int
    feed_forward_width: int
    positions: int  # rows of the position table, or the most that rotary layers were trained on
    first_position: int = 0  # RoBERTa starts counting after its padding id
    sides: int = 2  # rows of the token type table; DistilBERT has none
    entities: int = 0  # rows of the entity table; none in a stock model
    norm_epsilon: float = 1e-12
    rotary: tuple[Rotary, ...] = ()  # one for each layer of a ModernBERT; none in a BERT
    dropout: float = 0.1
    attention_dropout: float = 0.0
    dtype: str = "float32"  # of the operands of matrix products
    backend: Backend = "cpu"

    @property
    def activation_dtype(self) -> str:
        """Of what is stored between kernels. Norms, softmax and sums are always in float32."""
        return "float32" if self.backend == "cpu" else self.dtype

    @property
    def is_modern(self) -> bool:
        """ModernBERT has rotary positions, no biases, and a norm before each block."""
        return bool(self.rotary)

    @property
    def max_length(self) -> int:
        return self.positions - self.first_position


class Norm(nn.Module):
    """Layer normalisation in float32, with a result in the activations' type."""

    config: EncoderConfig

    @nn.compact
    def __call__(self, x: Float[Array, "*batch width"]) -> Float[Array, "*batch width"]:
        config = self.config
        scale = self.param("scale", nn.initializers.ones, (config.width,))
        bias = jnp.zeros(config.width)
        if not config.is_modern:
            bias = self.param("bias", nn.initializers.zeros, (config.width,))
        if config.backend == "cpu":
            return jax.nn.standardize(x, epsilon=config.norm_epsilon) * scale + bias
        return fusion.layer_norm(x.astype(config.dtype), scale, bias, config.norm_epsilon)


class Embeddings(nn.Module):
    config: EncoderConfig

    @nn.compact
    def __call__(
        self, tokens: Tokens, added: Float[Array, "rows length width"] | None
    ) -> Float[Array, "rows length width"]:
        config = self.config

        def table(name: str, rows: int) -> Float[Array, "entries width"]:
            return jnp.asarray(self.param(name, bert_init, (rows, config.width)))

        words = table("word", config.vocab_size)
        x = words[tokens.ids] if config.backend == "cpu" else fusion.look_up(words, tokens.ids)
        if not config.is_modern:
            x += table("position", config.positions)[tokens.positions + config.first_position]
        if config.sides:
            x += table("side", config.sides)[jnp.minimum(tokens.sides, config.sides - 1)]
        if config.entities:
            one_hot = jax.nn.one_hot(tokens.entities - 1, config.entities)
            x += one_hot @ table("entity", config.entities)
        return Norm(config, name="norm")(x if added is None else x + added)


class Layer(nn.Module):
    """Attention and a feed-forward block, computed at the positions in `x` only."""

    config: EncoderConfig

    @nn.compact
    def __call__(
        self,
        x: Float[Array, "rows queries width"],
        context: Float[Array, "rows length width"],
        mask: Mask,
        seeds: UInt32[Array, "3"] | None,  # for dropout
    ) -> Float[Array, "rows queries width"]:
        config = self.config
        attention_seed, attended_seed, fed_seed = [None] * 3 if seeds is None else seeds

        query, key, value = self._query_key_value(x, context)
        mixed = attention(
            query,
            key,
            value,
            mask,
            config.dtype,
            config.backend,
            config.attention_dropout,
            attention_seed,
        )
        attended = self._dense("attention_output")(mixed.reshape(x.shape))
        attended = dropout(attended, config.dropout, attended_seed)
        x = Norm(config, name="attention_norm")(x + attended)

        # An accelerator computes it again sooner than it reads its intermediates back.
        activation = gelu if config.backend == "cpu" else jax.checkpoint(gelu, prevent_cse=False)
        expanded = self._dense("expand", config.feed_forward_width)(x)
        fed = self._dense("contract")(activation(expanded))
        fed = dropout(fed, config.dropout, fed_seed)
        return Norm(config, name="output_norm")(x + fed)

    def _query_key_value(self, x: Array, context: Array) -> list[Array]:
        config = self.config
        query, key, value = (
            self._dense(name).weights(config.width) for name in ("query", "key", "value")
        )

        def project(y: Array, *maps: Affine) -> list[Array]:
            kernels, biases = zip(*maps, strict=True)
            joined = Affine(jnp.concatenate(kernels, -1), jnp.concatenate(biases))
            projected = joined(y, config.dtype, config.backend).astype(config.activation_dtype)
            by_head = projected.reshape(*y.shape[:2], -1, config.width // config.heads)
            return jnp.split(by_head, len(maps), axis=2)

        if config.backend == "cpu":  # where joining the weights costs more than it saves
            return project(x, query) + project(context, key) + project(context, value)
        if x is context:
            return project(x, query, key, value)
        return project(x, query) + project(context, key, value)

    def _dense(self, name: str, features: int | None = None) -> Dense:
        config = self.config
        return Dense(features or config.width, config.dtype, config.backend, name=name)


class Linear(nn.Module):
    """A product without a bias."""

    config: EncoderConfig
    features: int

    @nn.compact
    def __call__(self, x: Float[Array, "*batch inputs"]) -> Float[Array, "*batch features"]:
        kernel = self.param("kernel", bert_init, (x.shape[-1], self.features))
        product = matmul(x.reshape(-1, x.shape[-1]), kernel, self.config.dtype, self.config.backend)
        return product.reshape(*x.shape[:-1], self.features)


class ModernLayer(nn.Module):
    """ModernBERT's layer (Warner et al., 2024), computed at `reads`, or everywhere."""

    config: EncoderConfig
    index: int

    @nn.compact
    def __call__(
        self,
        x: Float[Array, "rows length width"],
        positions: Int[Array, "rows length"],
        reads: Int[Array, "rows queries"] | None,
        mask: Mask,
        seeds: UInt32[Array, "3"] | None,  # for dropout
    ) -> Float[Array, "rows queries width"]:
        config, rotary = self.config, self.config.rotary[self.index]
        attention_seed, attended_seed, fed_seed = [None] * 3 if seeds is None else seeds

        # The embeddings end in a norm, which serves the first layer.
        normed = Norm(config, name="attention_norm")(x) if self.index else x
        projected = Linear(config, 3 * config.width, name="query_key_value")(normed)
        by_head = projected.reshape(*x.shape[:2], 3 * config.heads, config.width // config.heads)
        query, key, value = jnp.split(by_head, 3, axis=2)
        query, key = rotary.rotate(query, positions), rotary.rotate(key, positions)
        query_positions = positions
        if reads is not None:
            x, query, query_positions = (gather(each, reads) for each in (x, query, positions))
        mixed = attention(
            query,
            key,
            value,
            mask & rotary.is_in_reach(query_positions, positions),
            config.dtype,
            config.backend,
            config.attention_dropout,
            attention_seed,
        )
        attended = Linear(config, config.width, name="attention_output")(mixed.reshape(x.shape))
        # No norm resets this sum, and its rounding errors would add up over the layers.
        x = x.astype(jnp.float32) + dropout(attended, config.dropout, attended_seed)

        normed = Norm(config, name="feed_forward_norm")(x)
        expanded = Linear(config, 2 * config.feed_forward_width, name="expand")(normed)
        inputs, gates = jnp.split(expanded.astype(jnp.float32), 2, axis=-1)
        fed = Linear(config, config.width, name="contract")(gelu(inputs) * gates)
        return x + dropout(fed, config.dropout, fed_seed)


class Encoder(nn.Module):
    """Float32 hidden states at `reads`, or everywhere. A "dropout" key turns dropout on."""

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
            at = reads if index == config.layers - 1 else None  # nobody would read the rest
            segments = tokens.segments
            if at is not None:
                segments = jnp.take_along_axis(segments, at, 1)
            mask = segments[:, None, :, None] == tokens.segments[:, None, None, :]
            name, layer_seeds = f"layer_{index}", None if seeds is None else seeds[index]
            if config.is_modern:
                layer = ModernLayer(config, index, name=name)
                x = layer(x, tokens.positions, at, mask, layer_seeds)
            else:
                queries = x if at is None else gather(x, at)
                x = Layer(config, name=name)(queries, x, mask, layer_seeds)
        if config.is_modern:
            x = Norm(config, name="final_norm")(x)
        return x.astype(jnp.float32)


class HeadTransform(nn.Module):
    """What transformers puts between the encoder and a token's classifier. Name it "head"."""

    config: EncoderConfig

    @nn.compact
    def __call__(self, x: Float[Array, "*batch width"]) -> Float[Array, "*batch width"]:
        config = self.config
        if not config.is_modern:
            return x
        x = gelu(Linear(config, config.width, name="dense")(x).astype(jnp.float32))
        return Norm(config, name="norm")(x).astype(jnp.float32)


def round_kernels(params: Params, dtype: str) -> Params:
    """A model's weights, with its encoder's kernels in the type that they are multiplied in."""
    flat = traverse_util.flatten_dict(params)
    for path, value in flat.items():
        if path[0] == "encoder" and path[-1] == "kernel":
            flat[path] = value.astype(jnp.dtype(dtype), copy=False)
    return traverse_util.unflatten_dict(flat)
