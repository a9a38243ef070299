import jax
import numpy as np

from numeracy_jax.batching.examples import Example, ExampleStore, Layout
from numeracy_jax.models.encoder import EncoderConfig
from numeracy_jax.tasks.jem.head import SpanFinder

MODEL = SpanFinder(EncoderConfig(20, 8, 1, 2, 8, 16), clue_classes=3, answer_types=4)


def example(random, length):
    features = {"clues": random.integers(3, size=(4, 2)), "type": np.arange(4)}
    return Example(random.integers(20, size=length), [0, 2, 3, 4], features)


def test_clues_and_types_reach_their_own_example_and_no_other():
    random = np.random.default_rng(0)
    examples = [example(random, 5), example(random, 7)]
    changed = examples[0]._replace(features=examples[0].features | {"clues": np.zeros((4, 2), int)})
    store, layout = ExampleStore([*examples, changed]), Layout(3, 14, 10)
    batch = store.collate([[0, 1], [1], [2, 1]], layout)
    shapes = jax.eval_shape(MODEL.init, jax.random.key(0), batch)
    params = jax.tree.map(lambda like: random.normal(0, 0.5, like.shape), shapes)
    outputs = jax.device_get(jax.jit(MODEL.apply)(params, batch))

    for name in ("start", "type_fit"):
        together, alone, beside_changed = outputs[name]
        np.testing.assert_allclose(together[4:8], alone[:4], atol=1e-5)
        np.testing.assert_allclose(together[4:8], beside_changed[4:8], atol=1e-5)
        assert np.abs(together[:4] - beside_changed[:4]).max() > 1e-3
    # The reads have one type each, so their probabilities are one distribution.
    np.testing.assert_allclose(np.exp(outputs["type_fit"][0, :4]).sum(), 1, rtol=1e-5)
