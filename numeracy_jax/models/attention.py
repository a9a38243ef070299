"""Attention within the segments of packed rows. The one place that picks its kernel."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, UInt32

from numeracy_jax.models.layers import dropout
from numeracy_jax.models.matmul import Backend, matmul

Queries = Float[Array, "rows queries heads head_width"]
Keys = Float[Array, "rows length heads head_width"]
Mask = Bool[Array, "rows 1 queries length"]


def attention(
    query: Queries,
    key: Keys,
    value: Keys,
    mask: Mask,
    dtype: str,
    backend: Backend,
    dropout_rate: float,
    seed: UInt32[Array, ""] | None,  # for dropout
) -> Queries:
    """Each query's mix of the values that `mask` lets it see. It must see at least one."""
    # cuDNN's dropout takes a static seed, so every step would have the same mask.
    drops = dropout_rate > 0 and seed is not None
    if backend == "cudnn" and not drops and _fits_cudnn(query, key):
        return jax.nn.dot_product_attention(query, key, value, mask=mask, implementation="cudnn")

    def attend(query: Array, key: Array, value: Array, mask: Array) -> Array:
        query, key, value = (x.swapaxes(-3, -2) for x in (query, key, value))
        scores = matmul(query * query.shape[-1] ** -0.5, key.mT, dtype, backend)
        weights = jax.nn.softmax(scores.astype(jnp.float32) + jnp.where(mask, 0.0, -1e9))
        weights = dropout(weights, dropout_rate, seed)
        return matmul(weights, value, dtype, backend).swapaxes(-3, -2)

    if backend == "cpu" and seed is None and _overflows_cache(query.shape[1]):
        return jax.lax.map(lambda row: attend(*row), (query, key, value, mask))
    return attend(query, key, value, mask)


def _overflows_cache(length: int) -> bool:
    """Whether a CPU is faster with the scores of one row at a time."""
    return not jax.export.is_symbolic_dim(length) and length > 256


def _fits_cudnn(query: Queries, key: Keys) -> bool:
    if query.dtype != jnp.bfloat16:
        return False
    _, queries, _, head_width = query.shape
    has_even_rows = queries % 2 == 0 and key.shape[1] % 2 == 0
    return has_even_rows and head_width % 8 == 0 and head_width <= 128
