"""Points at the number in an article that fills a blank. Each slot is a mention of an option."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from numeracy_jax.models.batch import Batch, Outputs, log_softmax_by_example
from numeracy_jax.models.encoder import Encoder, EncoderConfig
from numeracy_jax.models.layers import Dense, bert_init, gather

WORD_BUCKETS = 1 << 14

_WIDTH = 64
_WORD_WIDTH = 8
_DROPOUT = 0.15
_WORD_DROPOUT = 0.3


class Aligner(nn.Module):
    """An MLP over a mention's features, its neighbouring words and, if given, an encoder."""

    config: EncoderConfig | None

    @nn.compact
    def __call__(self, batch: Batch) -> Outputs:
        features = batch.features
        words = [
            embed_words(self, features[name], name) for name in ("mention_words", "blank_words")
        ]
        hidden = nn.Dense(_WIDTH, name="features")(features["features"])
        hidden += nn.Dense(_WIDTH, name="words")(jnp.concatenate([*words, words[0] * words[1]], -1))
        if self.config:
            states = Encoder(self.config, name="encoder")(batch.tokens)
            mention, blank = (
                gather(states, batch.reads - back) for back in (0, features["to_blank"])
            )
            compared = jnp.concatenate([mention, mention * blank], -1)
            project = Dense(_WIDTH, self.config.dtype, self.config.backend, name="states")
            hidden += project(compared) / 4
        hidden = nn.Dense(_WIDTH, name="hidden")(drop(self, nn.relu(hidden)))
        logits = nn.Dense(1, name="score")(drop(self, nn.relu(hidden)))[..., 0]
        mentions = log_softmax_by_example(logits, batch.owners)
        return {"log_probability": sum_by_option(mentions, features["option"], batch.owners)}


def embed_words(
    module: nn.Module, words: Int[Array, "rows slots n"], name: str
) -> Float[Array, "rows slots width"]:
    """The sum of hashed words' embeddings, with whole words dropped out."""
    embedded = nn.Embed(WORD_BUCKETS, _WORD_WIDTH, embedding_init=bert_init, name=name)(words)
    return drop(module, embedded, _WORD_DROPOUT, whole=(-1,)).sum(-2)


def drop(module: nn.Module, x: Array, rate: float = _DROPOUT, whole: tuple[int, ...] = ()) -> Array:
    return nn.Dropout(rate, whole, deterministic=not module.has_rng("dropout"))(x)


def sum_by_option(
    log_probabilities: Float[Array, "rows slots"],
    options: Int[Array, "rows slots"],
    owners: Int[Array, "rows slots"],
) -> Float[Array, "rows slots"]:
    """Gives each mention the total of its option's mentions."""
    allies = (owners[:, :, None] == owners[:, None]) & (options[:, :, None] == options[:, None])
    return jax.nn.logsumexp(jnp.where(allies, log_probabilities[:, None], -jnp.inf), axis=-1)
