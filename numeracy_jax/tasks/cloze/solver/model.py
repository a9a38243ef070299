"""Scores a question's shortlisted derivations. Each slot is one of them."""

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Float

from numeracy_jax.models.batch import Batch, Outputs, log_softmax_by_example
from numeracy_jax.models.encoder import Encoder, EncoderConfig
from numeracy_jax.models.layers import Dense, gather
from numeracy_jax.tasks.cloze.aligner import drop, embed_words, sum_by_option
from numeracy_jax.tasks.task import Loss

Logits = Float[Array, "rows slots"]

_WIDTH = 128
_SCORERS = ("by_text", "by_features", "by_both")


class Solver(nn.Module):
    """Three scorers are each trained on their own, and their log probabilities are averaged.

    One sees the encoder's states, one the features, and one both. The last alone would lean on
    the features from the first step, and leave the encoder little to learn from.
    """

    config: EncoderConfig

    @nn.compact
    def __call__(self, batch: Batch) -> Outputs:
        read, described = self._read(batch), self._describe(batch)
        both = read + nn.Dense(_WIDTH, name="joint_features")(described)
        plain = nn.Dense(_WIDTH, name="features")(described)
        prior = batch.features["log_prior"]
        logits = {
            "by_text": self._score(read, "text"),
            "by_features": prior + self._score(plain, "features"),
            "by_both": prior + self._score(both, "both"),
        }
        logits["log_probability"] = jnp.stack(list(logits.values())).mean(0)
        return {name: log_softmax_by_example(x, batch.owners) for name, x in logits.items()}

    def _describe(self, batch: Batch) -> Float[Array, "rows slots features"]:
        features = batch.features
        mention = embed_words(self, features["mention_words"], "mention_words")
        blank = embed_words(self, features["blank_words"], "blank_words")
        return jnp.concatenate([features["features"], mention, blank, mention * blank], -1)

    def _read(self, batch: Batch) -> Float[Array, "rows slots width"]:
        """Compares the blank with a derivation's operands, its steps and its answer."""
        features, config = batch.features, self.config
        states = Encoder(config, name="encoder")(batch.tokens)
        first, last, blank = (
            gather(states, batch.reads - back)
            for back in (0, features["to_last"], features["to_blank"])
        )

        def project(x: Array, name: str) -> Array:
            return Dense(_WIDTH, config.dtype, config.backend, name=name)(x)

        answer = embed_words(self, features["answer_words"], "answer_words")
        kind = jnp.concatenate([features["traits"], answer], -1)
        compared = jnp.concatenate([first, first * blank, last, blank], -1)
        wanted = project(blank, "wanted") * nn.Dense(_WIDTH, name="offered")(kind)
        return (project(compared, "states") + wanted) / 2 + nn.Dense(_WIDTH, name="kind")(kind)

    def _score(self, hidden: Float[Array, "rows slots width"], name: str) -> Logits:
        hidden = nn.Dense(_WIDTH, name=f"{name}_hidden")(drop(self, nn.gelu(hidden)))
        return nn.Dense(1, name=f"{name}_score")(drop(self, nn.gelu(hidden)))[..., 0]


def solver_loss(outputs: Outputs, batch: Batch) -> Loss:
    """Any right derivation will do, so their probabilities are added up."""
    is_right = batch.features["is_right"]
    allies = (batch.owners[:, :, None] == batch.owners[:, None]) * is_right[:, None]
    shares = is_right / jnp.maximum(allies.sum(-1), 1)  # which add up to 1 for each question
    totals = [sum_by_option(outputs[name], is_right, batch.owners) for name in _SCORERS]
    return -(sum(totals) * shares).sum(), len(totals) * shares.sum()
