"""Recurrent, convolutional and pooling layers for packed rows. None crosses a segment's edge."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from numeracy_jax.models.layers import gather

States = Float[Array, "rows length width"]
Segments = Int[Array, "rows length"]


class Gru(nn.Module):
    """Reads left to right, and starts each segment from a state of zeros."""

    width: int

    @nn.compact
    def __call__(self, x: States, segments: Segments) -> States:
        recurrent = self.param(
            "recurrent", nn.initializers.orthogonal(), (self.width, 3 * self.width)
        )

        def step(state: Array, given: tuple[Array, Bool[Array, " rows"]]) -> tuple[Array, Array]:
            projected, goes_on = given
            state *= goes_on[:, None]
            reset_x, keep_x, new_x = jnp.split(projected, 3, -1)
            reset_h, keep_h, new_h = jnp.split(state @ recurrent, 3, -1)
            reset, keep = nn.sigmoid(reset_x + reset_h), nn.sigmoid(keep_x + keep_h)
            state = keep * state + (1 - keep) * jnp.tanh(new_x + reset * new_h)
            return state, state

        projected = nn.Dense(3 * self.width, name="input")(x).swapaxes(0, 1)
        goes_on = (segments == jnp.roll(segments, 1, 1)).T
        start = jnp.zeros((x.shape[0], self.width))  # in an export the size is a symbol
        return jax.lax.scan(step, start, (projected, goes_on))[1].swapaxes(0, 1)


class BiGru(nn.Module):
    width: int  # of each direction

    @nn.compact
    def __call__(self, x: States, segments: Segments) -> States:
        forward = Gru(self.width, name="forward")(x, segments)
        backward = Gru(self.width, name="backward")(x[:, ::-1], segments[:, ::-1])[:, ::-1]
        return jnp.concatenate([forward, backward], -1)


class Convolution(nn.Module):
    """Each position reads `size` positions from itself on, with zeros past its segment's end."""

    width: int
    size: int

    @nn.compact
    def __call__(self, x: States, segments: Segments) -> States:
        length = x.shape[1]
        later = jnp.pad(x, ((0, 0), (0, self.size), (0, 0)))
        owners = jnp.pad(segments, ((0, 0), (0, self.size)), constant_values=-1)
        taps = [
            later[:, tap : tap + length] * (owners[:, tap : tap + length] == segments)[..., None]
            for tap in range(self.size)
        ]
        return nn.Dense(self.width, name="taps")(jnp.concatenate(taps, -1))


def segment_max(x: States, segments: Segments, reads: Int[Array, "rows slots"]) -> States:
    """The greatest of each feature, over the segment that each read is in."""
    count = x.shape[1] + 1
    greatest = jax.vmap(lambda row, ids: jax.ops.segment_max(row, ids, count))(x, segments)
    return gather(greatest, jnp.take_along_axis(segments, reads, 1))


def segment_mean(x: States, segments: Segments, reads: Int[Array, "rows slots"]) -> States:
    """The mean over the segment that each read is in."""
    inside = jnp.take_along_axis(segments, reads, 1)[:, :, None] == segments[:, None, :]
    return inside / inside.sum(-1, keepdims=True) @ x
