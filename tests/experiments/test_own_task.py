"""examples/magnitude.py, a task outside the package, from Python and through each command."""

import asyncio
import json
import logging
import random
import shutil
import signal
import sys
from pathlib import Path

import jax
import numpy as np
import pytest

import numeracy_jax
from numeracy_jax import NumeracyError
from numeracy_jax.experiments.config_file import load_config
from numeracy_jax.experiments.sweep.grid import make_grid
from numeracy_jax.tasks.lookup import import_task
from tests.fixtures.saved import FORMAT_1

EXAMPLE = Path(__file__).parents[2] / "examples" / "magnitude.py"
TASK = f"{EXAMPLE}:Magnitude"
DATA = FORMAT_1 / "texts.jsonl"
OVERRIDES = {
    "encoder": FORMAT_1 / "encoder",
    "data.path": DATA,
    "precision": "float32",
    "train.epochs": np.int64(10),
    "train.learning_rate": 0.02,
    "train.evaluate_every": 100,
}


def process_state():
    handlers = [list(logging.getLogger(name).handlers) for name in ("", "numeracy_jax")]
    signals = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    level = logging.getLogger("numeracy_jax").level
    return handlers, level, signals, random.getstate(), list(sys.path), jax.config.jax_platforms


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Trained as in a new notebook: within an event loop, and with no logging set up."""

    async def cell():
        before = process_state()
        results = numeracy_jax.train(EXAMPLE, tmp_path_factory.mktemp("magnitude"), OVERRIDES)
        assert process_state() == before
        return results

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(logging.root, "handlers", [])
        return asyncio.run(cell())


def test_it_learns_and_a_second_call_finds_it_done(results):
    assert len(EXAMPLE.read_text().splitlines()) < 100
    assert results["test"]["mean_error"] < results["test"]["mean_error_of_mean"] / 2
    assert results == json.loads(Path(results.workdir, "results.json").read_text())
    config = load_config(str(EXAMPLE))
    assert numeracy_jax.train(config, results.workdir, OVERRIDES) == results
    assert config.data.path == ""


def test_export_predict_and_evaluate(numeracy, results, tmp_path):
    out, task = tmp_path / "export", [f"--task={TASK}"]
    assert numeracy("export", results.workdir, out, *task)[0] == 0
    assert str(EXAMPLE.parent) not in (out / "numeracy.json").read_text()
    task += [f"--model={out}", "--precision=float32"]
    _, printed, _ = numeracy("evaluate", *task, "--split=test", DATA)
    assert json.loads(printed) == pytest.approx(results["test"])
    text = "In [MASK] they sold 41 seats."
    (tmp_path / "new.txt").write_text(text)
    _, printed, _ = numeracy("predict", *task, tmp_path / "new.txt")
    from_python = numeracy_jax.load(out, "float32", task=import_task(TASK))(text)
    assert json.loads(printed)["magnitude"] == from_python["magnitude"]


def test_a_sweep_plans_its_runs(tmp_path):
    grid = make_grid(str(EXAMPLE), {}, ["model.context=8,16"], tmp_path)
    assert [load_config(p.job.config, p.job.overrides).model.context for p in grid] == [8, 16]


@pytest.mark.parametrize("name", ["marker", "marker.py", "marker.py:Marker"])
def test_a_folder_cannot_name_code_to_run(results, tmp_path, monkeypatch, name):
    workdir = shutil.copytree(results.workdir, tmp_path / "run")
    (workdir / "marker.py").write_text("open('was_run', 'w')")
    monkeypatch.chdir(workdir)
    for file in ("run.json", "model/numeracy.json"):
        text = Path(file).read_text().replace(TASK, name)
        Path(file).write_text(json.dumps(json.loads(text) | {"task": name}))
    with pytest.raises(NumeracyError, match=r"give its code as --task"):
        numeracy_jax.load(".")
    with pytest.raises(NumeracyError, match="holds another run, whose task"):
        numeracy_jax.train("nuer.py", ".", {"encoder": FORMAT_1 / "encoder"})
    assert not Path("was_run").exists()


def test_the_code_may_move_but_not_change(results, tmp_path):
    copy = Path(shutil.copy(EXAMPLE, tmp_path))
    assert numeracy_jax.train(copy, results.workdir, OVERRIDES) == results
    copy.write_text(copy.read_text().replace("abs(outputs", "2 * abs(outputs"))
    with pytest.raises(NumeracyError, match="holds another run, whose task_version"):
        numeracy_jax.train(copy, results.workdir, OVERRIDES)


def test_a_config_imports_its_task_from_beside_it(tmp_path, monkeypatch):
    shutil.copy(EXAMPLE, tmp_path / "neighbour.py")
    source = "from neighbour import Magnitude, make_config\n"
    source += "def get_config(): return make_config(Magnitude, '', {'': {}})"
    (tmp_path / "config.py").write_text(source)
    assert load_config(str(tmp_path / "config.py")).task == "neighbour:Magnitude"
    del sys.modules["neighbour"]
    monkeypatch.chdir(tmp_path)
    assert import_task("neighbour:Magnitude").name == "magnitude"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"magnitude"\n', '"nuer"\n', "needs a name of its own"),
        ("def loss", "def cost", "doesn't define loss"),
        ("class Magnitude", "class Size", "no subclass of Task named Magnitude"),
    ],
)
def test_a_faulty_task_is_explained(tmp_path, old, new, message):
    (tmp_path / "faulty.py").write_text(EXAMPLE.read_text().replace(old, new))
    with pytest.raises(NumeracyError, match=message):
        import_task(f"{tmp_path}/faulty.py:Magnitude")


@pytest.mark.parametrize(
    ("overrides", "message"),
    [({"train.epochs": 1.5}, "isn't of type int"), ({"epochs": 1}, "did you mean train.epochs")],
)
def test_a_bad_override_is_explained(overrides, message):
    with pytest.raises(NumeracyError, match=message):
        numeracy_jax.train(EXAMPLE, overrides=overrides)
