"""Matrix products in mixed precision, written the way that each back end is fastest.

JAX's derivative multiplies a float32 cotangent by a transposed operand. On a CPU either of those
leaves the bfloat16 kernels, and runs at a quarter of their speed, so the CPU has its own.
"""

import functools
from typing import Literal

import jax
import jax.numpy as jnp
from jax.experimental.layout import Layout, with_layout_constraint
from jax.typing import DTypeLike
from jaxtyping import Array, Float

# What a program is built for. "xla" is any accelerator, and "cudnn" a GPU with fused attention.
Backend = Literal["cpu", "xla", "cudnn"]


def matmul(
    left: Float[Array, "*batch m k"],
    right: Float[Array, "*batch k n"],
    dtype: DTypeLike,
    backend: Backend = "cpu",
) -> Float[Array, "*batch m n"]:
    """Rounds the operands to `dtype`, and sums their products in float32.

    An accelerator also rounds the result, which halves its traffic. A CPU would gain nothing.
    """
    if backend == "cpu":
        return _cpu_matmul(left.astype(jnp.float32), right.astype(jnp.float32), dtype)
    return jnp.matmul(left.astype(dtype), right.astype(dtype))


@functools.partial(jax.custom_vjp, nondiff_argnums=(2,))
def _cpu_matmul(left: Array, right: Array, dtype: DTypeLike) -> Array:
    return _forward(left, right, dtype)[0]


def _forward(left: Array, right: Array, dtype: DTypeLike) -> tuple[Array, tuple[Array, Array]]:
    left, right = left.astype(dtype), right.astype(dtype)
    if right.dtype != jnp.float32:  # which is what we export, and jax.export refuses constraints
        right = _row_major(right)
    return _product(left, right), (left, right)


def _backward(dtype: DTypeLike, operands: tuple[Array, Array], grad: Array) -> tuple[Array, Array]:
    left, right = operands
    grad = grad.astype(dtype)
    # Attention weights are far larger than their cotangent, so copy that instead.
    if left.size > 4 * grad.size:
        right_grad = _row_major(_product(_row_major(grad.mT), left)).mT
    else:
        right_grad = _product(_row_major(left.mT), grad)
    return _product(grad, _row_major(right.mT)), right_grad


_cpu_matmul.defvjp(_forward, _backward)


def _product(left: Array, right: Array) -> Array:
    # A head's float32 products come here on an accelerator too, which would otherwise round them.
    precision = "highest" if left.dtype == jnp.float32 else None
    return jnp.matmul(left, right, precision=precision, preferred_element_type=jnp.float32)


def _row_major(x: Array) -> Array:
    # Without the constraint XLA folds a transpose back into the product.
    row_major = Layout(tuple(range(x.ndim)))
    return jax.lax.platform_dependent(
        x, cpu=lambda y: with_layout_constraint(y, row_major), default=lambda y: y
    )
