"""The bundled tagger's first stage: a small network over the tokens around a numeral."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from numeracy_jax.models.layers import Dense, bert_init, dropout


class WindowClassifier(nn.Module):
    """Reads the nearest tokens in order, and the further ones as a bag for each side."""

    classes: int
    marks: int
    dtype: str = "float32"
    near: int = 5
    width: int = 512

    @nn.compact
    def __call__(
        self, vectors: Float[Array, "numerals window features"], marks: Int[Array, " numerals"]
    ) -> Float[Array, "numerals classes"]:
        seeds = jax.random.bits(self.make_rng("dropout"), (3,)) if self.has_rng("dropout") else None

        def hidden(x: Array, width: int, site: int) -> Array:
            x = dropout(x, 0.1, None if seeds is None else seeds[site])
            return jax.nn.relu(Dense(width, self.dtype, name=f"hidden_{site}")(x))

        centre = vectors.shape[1] // 2
        before, after = vectors[:, :centre], vectors[:, centre + 1 :]
        parts = [
            vectors[:, centre - self.near : centre + self.near + 1].reshape(len(vectors), -1),
            before.max(1),
            after.max(1),
            self.param("marks", bert_init, (self.marks, 32))[marks - 1] * 20,
        ]
        x = hidden(jnp.concatenate(parts, -1), self.width, 0)
        x = hidden(x, self.width // 2, 1)
        return Dense(self.classes, name="classifier")(x)
