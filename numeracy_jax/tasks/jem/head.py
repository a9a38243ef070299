"""The span head. Its layer bears the name that transformers gives it."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from numeracy_jax.models.batch import Batch, Outputs, log_softmax_by_example
from numeracy_jax.models.encoder import Encoder, EncoderConfig, HeadTransform
from numeracy_jax.models.layers import Dense, gather
from numeracy_jax.tasks.jem.expected_type import WORDINGS


class SpanFinder(nn.Module):
    """Log probabilities that the answer starts, and ends, at each of an example's reads."""

    config: EncoderConfig
    clue_classes: int = 0  # of each column of the feature "clues"; 0 if there is no such feature
    answer_types: int = 0  # of the feature "type"; 0 not to predict the answer's
    expected_types: int = 0  # of the same feature; 0 to ignore the question's wording

    @nn.compact
    def __call__(self, batch: Batch) -> Outputs:
        added = self._clue_vectors(batch) if self.clue_classes else None
        hidden = Encoder(self.config, name="encoder")(batch.tokens, batch.reads, added)
        hidden = HeadTransform(self.config, name="head")(hidden)
        logits = Dense(2, name="qa_outputs")(hidden)
        outputs = {}
        if self.answer_types:
            outputs["type_fit"] = self._type_fit(hidden, batch)
            logits += outputs["type_fit"][..., None]
        if self.expected_types:
            logits += self._expectation(batch)[..., None]
        start, end = jax.vmap(log_softmax_by_example, (2, None))(logits, batch.owners)
        return outputs | {"start": start, "end": end, "logits": logits}

    def _clue_vectors(self, batch: Batch) -> Float[Array, "rows length width"]:
        present = jax.nn.one_hot(batch.features["clues"] - 1, self.clue_classes - 1)
        present = present.reshape(*batch.reads.shape, -1)
        rows = jnp.arange(present.shape[0])[:, None]
        by_token = jnp.zeros((*batch.tokens.ids.shape, present.shape[-1]))
        # Starting at zero leaves the pretrained encoder's input as it was.
        table = self.param("clues", nn.initializers.zeros, (present.shape[-1], self.config.width))
        return by_token.at[rows, batch.reads].add(present) @ table

    def _expectation(self, batch: Batch) -> Float[Array, "rows slots"]:
        table = self.param("expected_type", nn.initializers.zeros, (WORDINGS, self.expected_types))
        asked = jax.nn.one_hot(batch.features["wording"], WORDINGS) @ table
        return (asked * jax.nn.one_hot(batch.features["type"], self.expected_types)).sum(-1)

    def _type_fit(
        self, hidden: Float[Array, "rows slots width"], batch: Batch
    ) -> Float[Array, "rows slots"]:
        """The log probability that the question asks for each read's type."""
        first_reads = (batch.owners[:, :, None] == batch.owners[:, None, :]).argmax(-1)
        asked = gather(Dense(self.answer_types, name="answer_type")(hidden), first_reads)
        token_type = jax.nn.one_hot(batch.features["type"], self.answer_types)
        return (jax.nn.log_softmax(asked) * token_type).sum(-1)
