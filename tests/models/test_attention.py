import jax
import numpy as np
import pytest

from numeracy_jax.models.attention import attention


@pytest.mark.parametrize("length", [16, 264])  # a CPU takes long rows one at a time
def test_it_agrees_with_jaxs_own_attention(length):
    random = np.random.default_rng(0)
    query, key, value = random.normal(size=(3, 2, length, 2, 4)).astype(np.float32)
    segments = np.sort(random.integers(3, size=(2, length)))
    mask = segments[:, None, :, None] == segments[:, None, None, :]
    ours = jax.jit(attention, static_argnums=(4, 5, 6))
    np.testing.assert_allclose(
        ours(query, key, value, mask, "float32", "cpu", 0.0, None),
        jax.jit(jax.nn.dot_product_attention)(query, key, value, mask=mask),
        atol=1e-5,
    )
