import json

import numpy as np
import pytest
from etils import epath

from numeracy_jax.batching.examples import Example, ExampleStore
from numeracy_jax.batching.packing import plan_training
from numeracy_jax.data.corpus import SAMPLE
from numeracy_jax.errors import NumeracyError
from numeracy_jax.experiments.config import read_config
from numeracy_jax.experiments.config_file import load_config
from numeracy_jax.experiments.datasets import Datasets
from numeracy_jax.experiments.planning import plan_run
from numeracy_jax.training.plan_file import PLAN, read_plan, write_plan
from tests.inference.untrained import new_task


def store_of(lengths):
    return ExampleStore(Example([1] * length, [0], {}) for length in lengths)


@pytest.fixture
def replan(tmp_path):
    task, settings = new_task("nuer"), read_config(load_config("nuer.py"))
    datasets = Datasets(task.corpus.records(SAMPLE, "test")[:80], [], {})
    return lambda is_tpu: plan_run(task, datasets, settings, is_tpu, epath.Path(tmp_path))


def batches(plan):
    return plan.rows, plan.layout, plan.epoch_ends


def test_a_run_keeps_its_batches_on_other_hardware(replan, tmp_path):
    on_tpu = replan(is_tpu=True)
    assert batches(replan(is_tpu=False)) != batches(on_tpu)
    write_plan(epath.Path(tmp_path), on_tpu)
    assert batches(replan(is_tpu=False)) == batches(on_tpu)


def test_a_run_that_recorded_no_plan_goes_on_with_the_cpus(replan, tmp_path):
    (tmp_path / "checkpoints/1/arrays").mkdir(parents=True)
    assert batches(replan(is_tpu=True)) == batches(replan(is_tpu=False))


@pytest.mark.parametrize(
    ("saved", "steps"), [("900/arrays", 901), ("900/notes", 900), ("2/notes", 2)]
)
def test_a_new_plan_fits_where_a_run_stopped(replan, tmp_path, saved, steps):
    (tmp_path / "checkpoints" / saved).mkdir(parents=True)
    assert replan(is_tpu=False).steps == steps


def test_examples_that_a_model_would_misread_are_refused():
    task = new_task("nuer")
    too_long = task.backbone.config.max_length + 1
    with pytest.raises(NumeracyError, match=f"an example of {too_long} tokens"):
        task.store([Example([1] * too_long, [0], {})])
    with pytest.raises(NumeracyError, match="over 32 bits"):
        task.store([Example([1], [0], {"value": [5_000_000_000]})])


def test_a_plan_makes_room_for_longer_examples_but_not_for_others(tmp_path):
    folder, plan = epath.Path(tmp_path), plan_training(store_of([32] * 40), [np.arange(40)], 8, 0)
    write_plan(folder, plan)
    longer = read_plan(folder, store_of([33] * 40))
    assert longer.rows == plan.rows
    assert np.count_nonzero(longer.batch(0).tokens.segments) == 33 * sum(map(len, plan.rows_at(0)))
    assert read_plan(folder, store_of([32] * 41)) is None
    (tmp_path / PLAN).write_bytes(b"cut")
    with pytest.raises(NumeracyError, match=f"{PLAN}: damaged"):
        read_plan(folder, plan.store)


def test_the_command_foretells_the_run(numeracy, tiny_encoder, tiny_run, tmp_path):
    flags = f"--config.encoder={tiny_encoder}", "--config.train.max_steps=3"
    command = "plan", "--config=nuer.py", "--config.precision=float32", *flags
    status, output, _ = numeracy(*command, f"--hlo={tmp_path}/step.hlo")
    planned = json.loads(output)
    trained = json.loads((tiny_run("nuer.py") / "results.json").read_text())["train"]
    assert (status, planned["steps"]) == (0, trained["steps"])
    assert [planned["rows"], planned["row_length"], planned["slots"]] == [
        *trained["layout"].values()
    ]
    assert planned["tokens_per_step"] == pytest.approx(trained["tokens"] / 3, rel=0.05)
    assert planned["examples_per_step"] == pytest.approx(16, rel=0.1)
    assert planned["parameters"] > 16 * 1500 and planned["peak_gigabytes"] < 0.1
    assert "ENTRY" in (tmp_path / "step.hlo").read_text()

    for_tpu = json.loads(numeracy(*command, "--target=tpu")[1])
    assert (for_tpu["row_length"] % 128, for_tpu["peak_gigabytes"]) == (0, None)
