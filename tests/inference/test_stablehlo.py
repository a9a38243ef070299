import jax
import numpy as np
import pytest
import safetensors.numpy

from numeracy_jax.inference.export import stablehlo
from numeracy_jax.models.batch import Batch
from tests.fixtures.saved import FORMAT_1
from tests.inference.untrained import VARIANTS, fitted, random_params


def test_the_exported_program_runs_on_inputs_of_any_size(saved, numeracy, tmp_path):
    assert numeracy("export", FORMAT_1 / "jem", tmp_path, "--format=stablehlo")[0] == 0
    stored = (tmp_path / "model.stablehlo").read_bytes()
    assert b".py" not in stored  # source locations would name this machine's folders
    program = jax.export.deserialize(bytearray(stored))
    tensors = safetensors.numpy.load_file(tmp_path / "model.safetensors")
    assert program.platforms == ("cpu", "cuda", "tpu")

    model = saved("jem")
    for repeats in (1, 40):
        record = {"question": "When?", "context": "In 1991 they sold 41 seats. " * repeats}
        inputs = model.encode(record)
        outputs = program.call(tensors, inputs)
        ours = jax.jit(model.runner.forward)(model.params, Batch.from_named_inputs(inputs))
        np.testing.assert_allclose(outputs["logits"], ours["logits"], atol=1e-4)
        if repeats == 1:
            first = inputs["reads"][0, outputs["start"][0].argmax()]
            assert inputs["ids"][0, first] == model.task.tokenizer.ids(["1991"])[0][0]


@pytest.mark.parametrize(("name", "settings"), VARIANTS, ids=str)
def test_every_model_becomes_a_program(name, settings):
    task, _ = fitted(name, "float32", settings)
    program = stablehlo.lower(task, random_params(task))
    assert {str(output.shape[:2]) for output in program.out_avals} == {"(rows, slots)"}
