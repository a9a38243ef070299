import functools
import typing

import jax
import numpy as np
import pytest
import safetensors.numpy

from numeracy_jax.batching.examples import ExampleStore, Layout
from numeracy_jax.experiments.setup import loss_function
from numeracy_jax.inference.export import stablehlo
from numeracy_jax.inference.runner import Runner
from numeracy_jax.models.batch import Batch
from numeracy_jax.parallel import devices
from numeracy_jax.tasks.cloze import task as cloze
from numeracy_jax.training.settings import TrainSettings
from numeracy_jax.training.step import StepInputs, TrainState, train_step
from tests.fixtures.saved import FORMAT_1
from tests.inference.untrained import new_task, random_params

DATA = {"nuer": "texts", "jem": "questions", "fitb": "texts", "cloze": "cloze"}
VARIANTS = [
    ("nuer", {}),
    ("jem", {}),
    ("jem", {"word_clues": True, "value_clues": True, "answer_type": True}),
    ("fitb", {"mode": "baseline"}),
    ("fitb", {"mode": "type_given"}),
    ("fitb", {"mode": "masked_text_only", "head": "open"}),
    *(("cloze", {"kind": kind}) for kind in typing.get_args(cloze.Kind)),
]


def fitted(name, dtype, settings):
    task = new_task(name, dtype, **settings)
    records = task.corpus.records(str(FORMAT_1 / f"{DATA[name]}.jsonl"), "train")
    records = task.prepare(records)
    return task.fit(records, []), records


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


@pytest.mark.parametrize(("name", "settings"), VARIANTS, ids=str)
def test_every_train_and_predict_step_lowers_for_a_tpu(monkeypatch, name, settings):
    task, records = fitted(name, "bfloat16", settings)
    params = random_params(task)

    def batch(training):
        store = ExampleStore(next(task.encode(records[:1], training)))
        rows = 2 * jax.local_device_count()
        return devices.split_rows(store.collate([[0]], Layout(rows, 256, 32)))

    def for_tpu(step, *arguments):
        return jax.export.export(jax.jit(step), platforms=["tpu"])(*arguments).mlir_module()

    predict = Runner(task)._step
    assert "stablehlo.dot_general" in for_tpu(predict, devices.to_each(params), batch(False))

    monkeypatch.setattr(jax, "device_count", lambda *_: 8)  # or the step would leave out its psum
    parts = 2 if name == "jem" else 1
    train = functools.partial(train_step, loss_function(task), TrainSettings(), parts)
    state = devices.to_each(TrainState(params, params, params))
    inputs = devices.to_each(StepInputs(np.uint32(0), np.int32(0), np.float32(1), np.int32(0)))
    lowered = for_tpu(devices.across_all_devices(train), state, batch(True), inputs)
    assert "stablehlo.all_reduce" in lowered
