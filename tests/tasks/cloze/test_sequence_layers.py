import itertools

import flax.linen as nn
import jax
import numpy as np
import pytest

from numeracy_jax.tasks.cloze.sequence_layers import BiGru, Convolution, segment_max, segment_mean

SEGMENTS = np.array([[1, 1, 1, 2, 3, 3, 3, 0], [1, 1, 1, 1, 1, 1, 1, 1]])
X = np.random.default_rng(0).normal(size=(2, 8, 3)).astype(np.float32)
STRETCHES = [(0, slice(*ends)) for ends in itertools.pairwise([0, 3, 4, 7])] + [(1, slice(0, 8))]


def run(layer):
    shapes = jax.eval_shape(layer.init, jax.random.key(0), X, SEGMENTS)
    random = np.random.default_rng(1)
    params = jax.tree.map(lambda leaf: random.normal(size=leaf.shape).astype(np.float32), shapes)
    return params["params"], np.asarray(jax.jit(layer.apply)(params, X, SEGMENTS))


def flax_gru(params, x):
    kernels, biases = (
        np.split(params["input"]["kernel"], 3, 1),
        np.split(params["input"]["bias"], 3),
    )
    cell = {}
    for gate, kernel, bias, recurrent in zip(
        "rzn", kernels, biases, np.split(params["recurrent"], 3, 1), strict=True
    ):
        cell |= {f"i{gate}": {"kernel": kernel, "bias": bias}, f"h{gate}": {"kernel": recurrent}}
    cell["hn"]["bias"] = np.zeros(4, np.float32)
    states = [np.zeros(4, np.float32)]
    for step in x:
        states.append(_CELL({"params": cell}, states[-1], step)[0])
    return np.array(states[1:])


_CELL = jax.jit(nn.GRUCell(4).apply)


def test_the_bigru_reads_each_segment_as_flax_reads_it_alone():
    params, states = run(BiGru(4))
    for at in STRETCHES:
        both = flax_gru(params["forward"], X[at]), flax_gru(params["backward"], X[at][::-1])[::-1]
        np.testing.assert_allclose(states[at], np.hstack(both), atol=1e-5)


def test_the_convolution_sees_zeros_past_a_segment():
    params, states = run(Convolution(4, size=3))
    for at in STRETCHES:
        padded = np.pad(X[at], ((0, 2), (0, 0)))
        taps = np.array([padded[start : start + 3].ravel() for start in range(len(X[at]))])
        expected = taps @ params["taps"]["kernel"] + params["taps"]["bias"]
        np.testing.assert_allclose(states[at], expected, atol=1e-5)


@pytest.mark.parametrize(("pool", "reference"), [(segment_max, np.max), (segment_mean, np.mean)])
def test_pooling_stays_in_its_segment(pool, reference):
    pooled = jax.jit(pool)(X, SEGMENTS, np.array([[0, 3, 4], [0, 0, 0]])).reshape(6, 3)[:4]
    np.testing.assert_allclose(pooled, [reference(X[at], 0) for at in STRETCHES], atol=1e-6)
