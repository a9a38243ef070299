"""Building blocks shared by the encoder and the heads."""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax.typing import DTypeLike
from jaxtyping import Array, Float, Int, Shaped, UInt32

from numeracy_jax.models import fusion
from numeracy_jax.models.matmul import Backend, matmul

bert_init = nn.initializers.normal(0.02)


class Affine(NamedTuple):
    kernel: Float[Array, "inputs features"]
    bias: Float[Array, " features"]

    def __call__(
        self, x: Float[Array, "*batch inputs"], dtype: DTypeLike, backend: Backend
    ) -> Float[Array, "*batch features"]:
        product = matmul(x.reshape(-1, x.shape[-1]), self.kernel, dtype, backend)
        result = product + self.bias if backend == "cpu" else fusion.add_bias(product, self.bias)
        return result.reshape(*x.shape[:-1], len(self.bias))


class Dense(nn.Module):
    """An affine map with float32 weights and results, multiplied in `dtype`."""

    features: int
    dtype: DTypeLike = jnp.float32
    backend: Backend = "cpu"

    def __call__(self, x: Float[Array, "*batch inputs"]) -> Float[Array, "*batch features"]:
        return self.weights(x.shape[-1])(x, self.dtype, self.backend)

    @nn.compact
    def weights(self, inputs: int) -> Affine:
        kernel = self.param("kernel", bert_init, (inputs, self.features))
        return Affine(kernel, self.param("bias", nn.initializers.zeros, (self.features,)))


def dropout(
    x: Float[Array, "*shape"], rate: float, seed: UInt32[Array, ""] | None
) -> Float[Array, "*shape"]:
    """Dropout, off without a seed.

    The mask is an integer hash (Wellons's lowbias32) of each element's index. Unlike
    `jax.random`'s generators it fuses with its neighbours and is never stored.
    """
    if seed is None or rate == 0:
        return x
    bits = jax.lax.iota(jnp.uint32, x.size).reshape(x.shape) * jnp.uint32(0x9E3779B1) + seed
    bits = (bits ^ (bits >> 16)) * jnp.uint32(0x7FEB352D)
    bits = (bits ^ (bits >> 15)) * jnp.uint32(0x846CA68B)
    return jnp.where(bits >= jnp.uint32(rate * 2**32), x * (1 / (1 - rate)), 0)


def gelu(x: Float[Array, "*shape"]) -> Float[Array, "*shape"]:
    """The exact GELU. `jax.nn.gelu` goes through erfc, which is much slower than erf."""
    return x * 0.5 * (1 + jax.lax.erf(x * 0.5**0.5))


def gather(
    x: Shaped[Array, "rows length *rest"], reads: Int[Array, "rows slots"]
) -> Shaped[Array, "rows slots *rest"]:
    return jax.vmap(lambda row, at: row.at[at].get(mode="promise_in_bounds"))(x, reads)
