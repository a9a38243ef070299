"""Rotary positions (Su et al., 2021), and attention that reaches only so far."""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int


class Rotary(NamedTuple):
    """How one layer sees positions."""

    base: float  # of the wavelengths
    reach: int | None = None  # tokens on each side that a query sees; None for its whole segment

    def rotate(
        self, x: Float[Array, "rows length heads head_width"], positions: Int[Array, "rows length"]
    ) -> Float[Array, "rows length heads head_width"]:
        """Turns each pair of an entry in a head's first half and its like in the second."""
        half = x.shape[-1] // 2
        frequencies = (self.base ** -(np.arange(half) / half)).astype(np.float32)
        angles = positions[..., None, None] * frequencies
        cos, sin = jnp.cos(angles), jnp.sin(angles)
        first, second = jnp.split(x, 2, axis=-1)
        turned = [first * cos - second * sin, second * cos + first * sin]
        return jnp.concatenate(turned, axis=-1).astype(x.dtype)

    def is_in_reach(
        self, queries: Int[Array, "rows queries"], keys: Int[Array, "rows length"]
    ) -> Bool[Array, "rows 1 queries length"] | bool:
        if self.reach is None:
            return True
        return abs(queries[:, None, :, None] - keys[:, None, None, :]) <= self.reach
