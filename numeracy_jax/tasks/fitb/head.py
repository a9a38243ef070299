"""Predicts a masked number, with the help of its type."""

from typing import Literal

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int

from numeracy_jax.models.batch import Batch, Outputs
from numeracy_jax.models.encoder import Encoder, EncoderConfig
from numeracy_jax.models.layers import Dense
from numeracy_jax.models.matmul import Backend

Mode = Literal["baseline", "type_given", "masked_text_only"]
Fusion = Literal["concatenate", "add"]


class NumberPredictor(nn.Module):
    """Log probabilities over classes of numbers, at each mask.

    A training batch holds the feature `truth`, and gets them given the true type. Otherwise a
    model that sees masked text only sums over the types, weighted by its belief in each.
    """

    config: EncoderConfig
    classes: int
    types: int
    mode: Mode
    fusion: Fusion = "concatenate"
    traits: Float[np.ndarray, "classes traits"] | None = None  # that similar numbers share

    @nn.compact
    def __call__(self, batch: Batch) -> Outputs:
        hidden = Encoder(self.config, name="encoder")(batch.tokens, batch.reads)
        dtype, backend = self.config.dtype, self.config.backend
        classify = _Classifier(self.classes, self.traits, dtype, backend, name="classifier")
        logits = classify(hidden)
        if "related" in batch.features:
            logits = self._favour_related(logits, hidden, batch.features["related"])
        if self.mode == "baseline":
            return {"classes": jax.nn.log_softmax(logits)}

        # A linear layer over [hidden; type vector] is the sum of one over each.
        # The vectors start as large as hidden states, or their weights would barely learn.
        start = nn.initializers.normal(0.5)
        vectors = self.param("type_vectors", start, (self.types, self.config.width))
        if self.fusion == "concatenate":
            classify = _Classifier(self.classes, self.traits, name="type_classifier")
        by_type = classify(vectors) - classify(jnp.zeros_like(vectors[0]))
        given_type = jax.nn.log_softmax(logits + by_type[batch.features["type"]])
        if self.mode == "type_given":
            return {"classes": given_type}

        types = jax.nn.log_softmax(Dense(self.types, name="type_guesser")(hidden))
        if "truth" in batch.features:
            return {"classes": given_type, "types": types}
        return {"classes": _mix(logits, by_type, types), "types": types}

    def _favour_related(
        self,
        logits: Float[Array, "rows slots classes"],
        hidden: Float[Array, "rows slots width"],
        related: Int[Array, "rows slots relations"],
    ) -> Float[Array, "rows slots classes"]:
        """Lets the text vote for numbers that it mentions, and for their neighbours."""
        votes = Dense(related.shape[-1], name="relations")(hidden) * (related >= 0)
        add_votes = jax.vmap(jax.vmap(lambda slot, at, vote: slot.at[at].add(vote)))
        return add_votes(logits, related, votes)


class _Classifier(nn.Module):
    classes: int
    traits: Float[np.ndarray, "classes traits"] | None
    dtype: str = "float32"
    backend: Backend = "cpu"

    @nn.compact
    def __call__(self, x: Float[Array, "*batch width"]) -> Float[Array, "*batch classes"]:
        logits = Dense(self.classes, self.dtype, self.backend, name="own")(x)
        if self.traits is not None:
            by_trait = Dense(self.traits.shape[1], self.dtype, self.backend, name="shared")(x)
            logits += by_trait @ self.traits.T
        return logits


def _mix(
    logits: Float[Array, "rows slots classes"],
    by_type: Float[Array, "types classes"],
    types: Float[Array, "rows slots types"],
) -> Float[Array, "rows slots classes"]:
    """log Σ p(type) softmax(logits + by_type[type]), without a softmax for every type."""
    text_odds, type_odds = jax.nn.softmax(logits), jax.nn.softmax(by_type)
    totals = jnp.matmul(text_odds, type_odds.T, precision="highest")
    mixed = jnp.matmul(jnp.exp(types) / totals, type_odds, precision="highest")
    return jax.nn.log_softmax(logits) + jnp.log(mixed)
