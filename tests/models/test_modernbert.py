import dataclasses

import jax
import numpy as np

from numeracy_jax.batching.examples import Example, ExampleStore, Layout
from numeracy_jax.models.token_classifier import TokenClassifier
from numeracy_jax.pretrained.families import read_architecture
from tests.pretrained import families


def test_an_accelerators_program_has_the_cpus_gradients():
    described = families.CONFIGS["modernbert"] | {"num_hidden_layers": 2}
    config = read_architecture(described, "small")
    store = ExampleStore(Example(ids, [1, 2], {}) for ids, _ in families.INPUTS)
    batch = store.collate([[0, 1]], Layout(1, 12, 6))
    shapes = jax.eval_shape(TokenClassifier(config, 3).init, jax.random.key(0), batch)
    normal = np.random.default_rng(0).normal
    params = jax.tree.map(lambda like: normal(0, 0.5, like.shape).astype(np.float32), shapes)

    def gradient(**changes):
        model = TokenClassifier(dataclasses.replace(config, **changes), 3)
        tree = jax.jit(jax.grad(lambda at: model.apply(at, batch)["logits"][0, :4, 0].sum()))(
            params
        )
        return np.concatenate([np.ravel(leaf) for leaf in jax.tree.leaves(tree)])

    exact, rounded = gradient(), gradient(backend="xla", dtype="bfloat16")
    assert np.linalg.norm(rounded - exact) < 0.05 * np.linalg.norm(exact)
