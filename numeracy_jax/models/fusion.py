"""Ordinary operations, with derivatives that spare an accelerator's memory traffic.

Left to itself, XLA writes float32 intermediates out between kernels, and keeps them for the
backward pass. Here barriers mark the rounded arrays that are worth storing, and the rest is
computed again where it is needed. `numeracy plan --target=h100 --hlo` shows the kernels.
"""

import functools

import jax
import jax.numpy as jnp
from jax.lax import optimization_barrier as stored
from jaxtyping import Array, Float, Int

Vector = Float[Array, " width"]
States = Float[Array, "*batch width"]


@jax.custom_vjp
def add_bias(x: Float[Array, "tokens width"], bias: Vector) -> Float[Array, "tokens width"]:
    """A float32 sum, whose cotangent is stored in `x`'s type."""
    return x + bias


def _add_bias_forward(x: Array, bias: Vector) -> tuple[Array, Array]:
    return x + bias, jnp.zeros((), x.dtype)


def _add_bias_backward(like: Array, grad: Array) -> tuple[Array, Vector]:
    grad = stored(grad.astype(like.dtype))
    return grad, grad.sum(0, dtype=jnp.float32)


add_bias.defvjp(_add_bias_forward, _add_bias_backward)


@functools.partial(jax.custom_vjp, nondiff_argnums=(3,))
def layer_norm(x: States, scale: Vector, bias: Vector, epsilon: float) -> States:
    """Computed in float32, and returned in `x`'s type."""
    return _layer_norm_forward(x, scale, bias, epsilon)[0]


def _layer_norm_forward(
    x: States, scale: Vector, bias: Vector, epsilon: float
) -> tuple[States, tuple[States, Vector]]:
    x = stored(x)
    normalised, _ = _normalise(x, epsilon)
    return stored((normalised * scale + bias).astype(x.dtype)), (x, scale)


def _layer_norm_backward(
    epsilon: float, saved: tuple[States, Vector], grad: States
) -> tuple[States, Vector, Vector]:
    x, scale, grad = stored((*saved, grad))
    normalised, inverse_deviation = _normalise(x, epsilon)
    grad = grad.astype(jnp.float32)
    scaled = grad * scale
    along = normalised * (scaled * normalised).mean(-1, keepdims=True)
    x_grad = inverse_deviation * (scaled - scaled.mean(-1, keepdims=True) - along)
    batch = tuple(range(x.ndim - 1))
    scale_grad = stored((grad * normalised).astype(x.dtype)).sum(batch, dtype=jnp.float32)
    return stored(x_grad.astype(x.dtype)), scale_grad, grad.sum(batch)


def _normalise(x: States, epsilon: float) -> tuple[States, Float[Array, "*batch 1"]]:
    # XLA makes one kernel of two reductions in a row, but not of two side by side.
    x = x.astype(jnp.float32)
    centred = x - x.mean(-1, keepdims=True)
    inverse_deviation = jax.lax.rsqrt(jnp.square(centred).mean(-1, keepdims=True) + epsilon)
    return centred * inverse_deviation, inverse_deviation


layer_norm.defvjp(_layer_norm_forward, _layer_norm_backward)


@jax.custom_vjp
def look_up(table: Float[Array, "entries width"], ids: Int[Array, "*batch"]) -> States:
    """`table[ids]`. Its gradient is a gather, which the optimiser's kernel does as it reads.

    The usual one is a scatter into a table of zeros, which is written, and then read twice.
    """
    return table[ids]


def _look_up_forward(table: Array, ids: Array) -> tuple[States, tuple[Array, Array]]:
    return table[ids], (table, ids)


def _look_up_backward(saved: tuple[Array, Array], grad: States) -> tuple[Array, None]:
    table, ids = saved
    ids, count = ids.ravel(), ids.size
    # Each entry's gradient is summed at one of its tokens. Unused entries point at a row of zeros.
    token_of = jnp.full(len(table), count).at[ids].min(jnp.arange(count))
    sums = jax.ops.segment_sum(grad.reshape(count, -1), token_of[ids], count + 1)
    return sums.at[token_of].get(mode="promise_in_bounds"), None


look_up.defvjp(_look_up_forward, _look_up_backward)
