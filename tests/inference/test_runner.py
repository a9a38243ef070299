import numpy as np

from numeracy_jax.batching.examples import Example
from numeracy_jax.inference import runner as runners
from tests.inference.untrained import new_task, random_params


def test_outputs_do_not_depend_on_the_length_of_the_row(monkeypatch):
    task, random = new_task("nuer"), np.random.default_rng(0)
    lengths = [*random.integers(3, 64, 40), *random.integers(130, 160, 9), 250]
    examples = [Example(random.integers(5, 99, n), [n - 1], {"label": [0]}) for n in lengths]
    runner = runners.Runner(task)
    params = runner.replicate(random_params(task))

    def read():
        rows = [length for _, length in runner._by_row_length(np.array(lengths))]
        return rows, [outputs["logits"] for outputs in runner.read(params, examples)]

    one_shape, expected = read()
    monkeypatch.setattr(runners, "_WORTH_A_SHAPE", 1)
    several_shapes, found = read()
    assert (one_shape, several_shapes) == ([256], [64, 160, 256])
    np.testing.assert_allclose(found, expected, atol=1e-5)
