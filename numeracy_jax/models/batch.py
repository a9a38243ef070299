"""The one layout in which every model receives its input. docs/architecture.md draws one."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int, Shaped

Params = dict[str, Any]
Outputs = dict[str, Shaped[Array, "rows slots ..."]]


class Tokens(NamedTuple):
    """Rows of packed text: several examples end to end, and then padding.

    Attributes:
        ids: the tokenizer's ids.
        segments: which text of the row a token is in, from 1; 0 is padding. Attention stays
            within a segment.
        positions: restart at 0 in each segment.
        sides: BERT's token type ids: 1 in the second text of a pair.
        entities: each token's row of the entity table, from 1; 0 adds nothing.
    """

    ids: Int[Array, "rows length"]
    segments: Int[Array, "rows length"]
    positions: Int[Array, "rows length"]
    sides: Int[Array, "rows length"]
    entities: Int[Array, "rows length"]


class Batch(NamedTuple):
    """Tokens, and the slots: the places at which the head makes a prediction.

    A head needs few of a row's hidden states, such as those at a mask or at the numerals. Each
    takes one of the row's slots, and labels, outputs and losses are all laid out by slot.

    Attributes:
        tokens: what the encoder reads.
        reads: for each slot, the index in its row of the token whose hidden state it takes.
        owners: for each slot, which example of the row it belongs to, from 1; 0 is an empty slot.
        features: the task's arrays for each slot: labels, and any inputs of the head.
    """

    tokens: Tokens
    reads: Int[Array, "rows slots"]
    owners: Int[Array, "rows slots"]
    features: dict[str, Shaped[Array, "rows slots ..."]]

    @property
    def filled(self) -> Bool[Array, "rows slots"]:
        return self.owners > 0

    def named_inputs(self) -> dict[str, Any]:
        """As a plain dict, so that an export's caller needs none of our classes."""
        slots = {"reads": self.reads, "owners": self.owners}
        return self.tokens._asdict() | slots | self.features

    @classmethod
    def from_named_inputs(cls, inputs: Mapping[str, Array]) -> "Batch":
        rest = dict(inputs)
        tokens = Tokens(*map(rest.pop, Tokens._fields))
        return cls(tokens, rest.pop("reads"), rest.pop("owners"), features=rest)


def log_softmax_by_example(
    logits: Float[Array, "rows slots"], owners: Int[Array, "rows slots"]
) -> Float[Array, "rows slots"]:
    """Lets the slots of one example compete with each other, and with no others."""
    rivals = owners[:, :, None] == owners[:, None, :]
    return logits - jax.nn.logsumexp(jnp.where(rivals, logits[:, None, :], -jnp.inf), axis=-1)
