import json
import os
import shutil
import signal

import filelock
import numpy as np
import pytest

import numeracy_jax
from numeracy_jax.main import main
from numeracy_jax.tasks.nuer.task import Nuer
from tests.experiments import outcome, program


@pytest.fixture(scope="module")
def unbroken(train_command, headlines, tmp_path_factory):
    workdir = tmp_path_factory.mktemp("unbroken")
    more = f"--config.data.out_of_domain_path={headlines}"
    assert main(["numeracy", *train_command, more, f"--workdir={workdir}"]) == 0
    return workdir


@pytest.fixture
def again(train_command, headlines, unbroken):
    return [*train_command, f"--config.data.out_of_domain_path={headlines}", "--workdir", unbroken]


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_run_learns_and_reports(unbroken):
    results = outcome.results(unbroken)
    counts = [
        results[name]["examples"] for name in ("train", "validation", "test", "out_of_domain")
    ]
    assert counts == [120, 1, 7, 128]
    assert (results["train"]["steps"], results["train"]["resumed_from"]) == (9, 0)
    assert {"config", "versions", "hardware"} <= results.keys()
    losses, _ = zip(*outcome.steps(unbroken), strict=True)
    assert losses[-1] < 0.7 * losses[0]


def test_kill_9_while_saving_changes_nothing(unbroken, train_command, numeracy, tmp_path):
    command = [*train_command, f"--workdir={tmp_path}"]
    process = program.start([command], step=6, signal=signal.SIGKILL)
    program.finish(process)
    assert process.returncode == -signal.SIGKILL
    assert "this run hasn't finished" in numeracy("predict", f"--model={tmp_path}")[2]
    assert numeracy(*command)[0] == 0
    assert outcome.results(tmp_path)["train"]["resumed_from"] in (3, 6)
    assert outcome.everything_but_timings(tmp_path) == outcome.everything_but_timings(unbroken)


def test_everything_can_lie_in_a_bucket(
    unbroken, train_command, tiny_encoder, headlines, bucket, numeracy, tmp_path, monkeypatch
):
    shutil.copytree(tiny_encoder, bucket / "encoder")
    shutil.copytree(headlines.parent, bucket / "data")
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    places = ["--config.encoder=gs://bucket/encoder", "--config.data.path=gs://bucket/data"]
    command = [*train_command, *places, "--workdir=gs://bucket/run"]
    assert numeracy(*command)[0] == 0
    (bucket / "run" / "results.json").unlink()
    assert "Resuming from step 9" in numeracy(*command)[2]
    expected = outcome.everything_but_timings(unbroken)
    assert outcome.everything_but_timings(bucket / "run") == expected
    assert any((bucket / "run" / "tensorboard").iterdir())
    evaluate = ["evaluate", "--model=gs://bucket/run", "--split=test", "--precision=float32"]
    assert json.loads(numeracy(*evaluate, "gs://bucket/data")[1]) == expected[0]["test"]
    assert os.listdir() == []


def test_the_same_command_again_reports_that_it_is_done(again, unbroken, headlines, numeracy):
    before = contents(unbroken)
    moved = shutil.copy(headlines, unbroken.parent)
    status, output, errors = numeracy(*again, f"--config.data.path={moved}")
    assert (status, errors) == (0, f"{unbroken} is already done.\n")
    assert (json.loads(output)["train"]["steps"], contents(unbroken)) == (9, before)


def test_the_workdir_of_another_run_is_refused(again, unbroken, headlines, numeracy, tmp_path):
    before = contents(unbroken)
    (tmp_path / "edited.jsonl").write_text(headlines.read_text().replace("COUNT", "SIZE", 1))
    for flag, cause in {
        "--config.seed=1": "seed is 0 rather than 1",
        "--config=configs/jem.py": "task is 'nuer' rather than 'jem'",
        f"--config.data.path={tmp_path}": "data.path is",
    }.items():
        status, _, errors = numeracy(*again, flag)
        assert (status, f"holds another run, whose {cause}" in errors) == (1, True)
    assert contents(unbroken) == before


def test_a_workdir_in_use_is_refused(again, unbroken, numeracy):
    with filelock.FileLock(unbroken / ".lock"):
        assert "in use by a run that is still going" in numeracy(*again)[2]


def test_a_folder_with_other_results_is_refused(train_command, numeracy, tmp_path):
    (tmp_path / "results.json").write_text("{}")
    assert "holds a results.json but no run" in numeracy(*train_command, "--workdir", tmp_path)[2]


def test_a_whole_run_in_bfloat16_learns_as_in_float32(tiny_run):
    half, full = tiny_run("nuer.py", {"precision": "bfloat16"}), tiny_run("nuer.py")
    assert outcome.results(half)["hardware"]["precision"] == "bfloat16"
    assert outcome.steps(half) != outcome.steps(full)
    np.testing.assert_allclose(outcome.steps(half), outcome.steps(full), rtol=0.02)
    [numeral] = numeracy_jax.load(half, "bfloat16")("She was 19.")["numerals"]
    assert 0 < numeral["score"] <= 1


def test_a_prediction_is_the_same_in_any_company_and_at_any_length(unbroken):
    model = numeracy_jax.load(unbroken, "float32")
    texts = ["She was 19 in 1990.", "", "No figures.", "It sold 70,000 seats. " * 400]
    together = [found["numerals"] for found in model(texts)]
    assert [len(numerals) for numerals in together] == [2, 0, 0, 400]
    assert together[0] == outcome.roughly(model(texts[0])["numerals"])


def test_jem_trains_with_a_tagger_that_it_then_keeps(unbroken, tiny_run, numeracy, tmp_path):
    tagger = shutil.copytree(unbroken, tmp_path / "tagger")
    questions = tmp_path / "questions.csv"
    rows = (f"How many?,In {1900 + n} it had {n} mills.,{n} mills\n" for n in range(20))
    questions.write_text("question,context,answer\n" + "".join(rows))
    workdir = tiny_run("jem.py", {"tagger": str(tagger), "data.path": str(questions)})
    shutil.rmtree(tagger)
    evaluate = ["evaluate", f"--model={workdir}", "--split=test", "--precision=float32", questions]
    assert json.loads(numeracy(*evaluate)[1]) == outcome.results(workdir)["test"]


def test_a_metric_may_be_better_when_it_is_lower(train_command, numeracy, tmp_path, monkeypatch):
    losses = iter([2.0, 1.0, 3.0, 0.0])  # at steps 4, 8 and 9, and then on the test split
    monkeypatch.setattr(Nuer, "lower_is_better", True)
    monkeypatch.setattr(Nuer, "score", lambda *_: {"f1": next(losses)})
    assert numeracy(*train_command, f"--workdir={tmp_path}")[0] == 0
    results = json.loads((tmp_path / "results.json").read_text())
    assert (results["train"]["best_step"], results["validation"]["f1"]) == (8, 1.0)
