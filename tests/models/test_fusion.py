"""Each operation and its derivative, against JAX's own derivative of the plain formula."""

import flax.linen as nn
import jax
import numpy as np
import pytest

from numeracy_jax.models import fusion

RANDOM = np.random.default_rng(0)
IDS = RANDOM.integers(0, 9, (3, 5))  # with repeats, and with entries that go unused


def flax_norm(x, scale, bias):
    return nn.LayerNorm(1e-5).apply({"params": {"scale": scale, "bias": bias}}, x)


@pytest.mark.parametrize(
    ("ours", "plain", "shapes"),
    [
        (fusion.add_bias, jax.numpy.add, [(6, 4), (4,)]),
        (lambda *arrays: fusion.layer_norm(*arrays, 1e-5), flax_norm, [(2, 3, 8), (8,), (8,)]),
        (lambda table: fusion.look_up(table, IDS), lambda table: table[IDS], [(12, 4)]),
    ],
)
def test_values_and_gradients(ours, plain, shapes):
    inputs = [RANDOM.normal(1, 2, shape).astype(np.float32) for shape in shapes]
    cotangent = RANDOM.normal(size=plain(*inputs).shape).astype(np.float32)

    def both_passes(function):
        value, backward = jax.vjp(function, *inputs)
        return value, *backward(cotangent)

    found, expected = (jax.jit(both_passes, static_argnums=0)(each) for each in (ours, plain))
    for one, other in zip(found, expected, strict=True):
        np.testing.assert_allclose(one, other, rtol=1e-4, atol=1e-5)
