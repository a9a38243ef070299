import gzip
import json
import shutil

import jax
import pytest
from etils import epath

from numeracy_jax.data.corpus import SAMPLE
from numeracy_jax.experiments import run as experiment
from numeracy_jax.experiments.config_file import load_config
from numeracy_jax.experiments.sweep import worker
from numeracy_jax.experiments.sweep.jobs import Outcome
from numeracy_jax.main import main
from numeracy_jax.reproduce import workdir as suite_workdir
from numeracy_jax.reproduce.suite import FIRST_REPORT
from numeracy_jax.reproduce.summary import summarise
from numeracy_jax.training import runtime

ROWS = ("nuer", "jem_baseline", "fitb_baseline", "cloze_bert")  # one for each task


def reproduce(*flags):
    return main(["numeracy", "reproduce", *map(str, flags)])


def stand_in(monkeypatch, run):
    """Has `run` give each job's outcome, in this process."""
    monkeypatch.setattr(suite_workdir, "run_side_by_side", lambda jobs, _: list(map(run, jobs)))


def done(job):
    return Outcome(job.name, {}, {})


@pytest.fixture(scope="module")
def suite_flags(tiny_encoder, tmp_path_factory):
    data = tmp_path_factory.mktemp("data") / "items.jsonl"
    data.write_text("".join(epath.Path(SAMPLE).read_text().splitlines(keepends=True)[:40]))
    return [
        *("--preset=small", f"--squad={data}", f"--titles={data}", f"--nquad={data}"),
        f"--only={','.join(ROWS)},nuer_types,fitb_magnitudes,cloze_differences,cloze_sentences",
        *(f"--config.encoder={tiny_encoder}", "--config.precision=float32"),
        *("--config.train.max_steps=2", "--config.model.max_length=128"),
    ]


@pytest.fixture(scope="module")
def suite(suite_flags, tmp_path_factory):
    workdir = tmp_path_factory.mktemp("suite")
    assert reproduce(f"--workdir={workdir}", *suite_flags) == 0
    return workdir


@pytest.fixture
def asked(monkeypatch):
    """Stands in for training, and keeps each run's config under its folder's name."""
    configs = {}

    def run(job):
        configs[epath.Path(job.workdir).name] = load_config(job.config, job.overrides)
        return done(job)

    stand_in(monkeypatch, run)
    return configs


@pytest.fixture
def record(tmp_path):
    flags = [f"--results={tmp_path / 'results'}", f"--page={tmp_path / 'page.md'}"]
    return lambda *workdirs: reproduce("--record", *workdirs, *flags)


def altered(run, copy, **settings):
    """A copy of a finished run that claims other settings."""
    shutil.copytree(run, copy)
    identity, results = (json.loads((copy / f).read_text()) for f in ("run.json", "results.json"))
    for key, value in settings.items():
        section, _, name = key.rpartition(".")
        (results["config"][section] if section else results["config"])[name] = value
    (copy / "run.json").write_text(json.dumps(identity | settings))
    (copy / "results.json").write_text(json.dumps(results))
    return copy


@pytest.mark.parametrize("name", ROWS)
def test_the_outcomes_add_up_to_the_runs_own_metrics(suite, name, monkeypatch):
    monkeypatch.setattr("numeracy_jax.reproduce.summary.DISTANCE_CAP", float("inf"))
    run = summarise(epath.Path(suite / "small" / f"{name}-0"))
    assert run.outcomes
    for metric in run.outcomes:
        parts, wholes = run.scores(metric)
        assert len(parts) == run.metrics["test.examples"]
        assert parts.sum() / wholes.sum() == pytest.approx(run.metrics[metric], abs=0.01)


def test_the_report_has_every_part(suite):
    page, text = (suite / "report.html").read_text(), (suite / "report.md").read_text()
    assert page.count("<svg") == 2 * len(ROWS)
    assert text.count("| Example | Truth |") == len(ROWS)
    assert text.count("\n| ours, small |") == 4  # the surveys
    assert "| nuer (small), test | YEAR |" in text


def test_what_is_done_is_not_run_again(suite, suite_flags, monkeypatch):
    stand_in(monkeypatch, worker._attempt)
    monkeypatch.setattr(runtime, "keep_freed_memory", lambda: None)  # both would outlast the test
    monkeypatch.setattr(jax, "clear_caches", lambda: None)
    monkeypatch.delattr(experiment, "build_task")
    monkeypatch.delattr("numeracy_jax.reproduce.surveys.load_datasets")
    before = (suite / "report.md").read_text()
    for flags in (suite_flags, ["--report_only"]):
        (suite / "report.md").unlink()
        assert reproduce(f"--workdir={suite}", *flags) == 0
        assert (suite / "report.md").read_text() == before


def test_a_workdir_alone_trains_a_few_rows_on_the_sample_as_their_configs_do(tmp_path, asked):
    assert reproduce(f"--workdir={tmp_path}") == 0
    assert asked.keys() == {f"{name}-0" for name in FIRST_REPORT}
    assert all(config.data.sample for config in asked.values())
    assert asked["jem-0"].to_dict() == load_config("jem.py").to_dict()  # that of `make run`
    assert "aren't results" in " ".join((tmp_path / "report.md").read_text().split())


def test_each_seed_runs_with_the_overrides_that_its_config_has(tmp_path, asked):
    flags = ["--only=nuer,jem_large*", "--seeds=4,7", "--config.model.context=sentence"]
    assert reproduce(f"--workdir={tmp_path}", "--preset=paper", *flags) == 0
    names = ("nuer", "jem_large_baseline", "jem_large")
    assert list(asked) == [f"{name}-{seed}" for seed in (4, 7) for name in names]
    config = asked["jem_large_baseline-7"]
    assert (config.seed, config.model.context, config.model.entities) == (7, "sentence", False)


def test_a_row_that_fails_or_lacks_data_does_not_stop_the_rest(tmp_path, monkeypatch):
    started = []

    def run(job):
        started.append(job.name)
        return Outcome(job.name, error="MemoryError: too big") if len(started) == 1 else done(job)

    stand_in(monkeypatch, run)
    flags = [f"--workdir={tmp_path}", "--preset=small", "--only=nuer,fitb_best,jem"]
    assert reproduce(*flags) == 1
    assert started == ["nuer-0", "jem-0"]
    text = (tmp_path / "report.md").read_text()
    assert "| nuer (small) | nuer-0 failed: MemoryError: too big | `numeracy reproduce" in text
    assert "| fitb_best (small) | needs --titles | `numeracy reproduce" in text
    assert reproduce(*flags) == 0
    assert "too big" not in (tmp_path / "report.md").read_text()


def test_preemption_stops_the_suite(tmp_path, monkeypatch):
    stand_in(monkeypatch, lambda job: Outcome(job.name))
    assert reproduce(f"--workdir={tmp_path}", "--only=jem") == 143


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--only=jam", "rows are nuer_types"),
        ("--seeds=1,x", "whole numbers"),
        ("--titles=titles.csv", "needs --preset"),
        ("--config.train.epoch=1", "did you mean train.epochs"),
        ("--config.train.epochs=0", "train.epochs"),
        ("--config.seed=3", "sets this itself"),
        ("--report_only", "has run nothing here"),
    ],
)
def test_a_mistake_is_refused_before_anything_runs(tmp_path, capsys, flag, message):
    assert reproduce(f"--workdir={tmp_path}", flag) == 1
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_records_hold_no_text_and_no_paths(suite, record, tmp_path):
    assert record(suite) == 0
    files = list((tmp_path / "results" / "small").iterdir())
    assert {file.stem for file in files} > {f"{name}-0" for name in ROWS}
    kept = "".join(file.read_text() for file in [*files, tmp_path / "page.md"])
    assert str(suite.parent) not in kept
    for name in ROWS:
        with gzip.open(suite / "small" / f"{name}-0" / "test_predictions.jsonl.gz") as lines:
            first = json.loads(next(lines))["record"]
        texts = [text for text in first.values() if text and isinstance(text, str)]
        assert texts and not any(text[:20] in kept for text in texts)
    assert "| small, 1 seed, shortened |" in kept


def test_a_run_is_recorded_under_its_row_and_seed(suite, record, tmp_path):
    settings = {"seed": 5, "model.mode": "type_given", "model.fusion": "add"}
    assert record(altered(suite / "small/fitb_baseline-0", tmp_path / "run", **settings)) == 0
    assert [f.name for f in tmp_path.glob("results/small/*")] == ["fitb_type_added-5.json"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"seed": 1, "train.epochs": 9}, "train.epochs is 9"),
        ({"data.sample": True, "data.path": ""}, "ran on the sample"),
        ({"preset": "best"}, "no row"),
    ],
)
def test_a_run_that_would_mislead_is_not_recorded(
    suite, record, tmp_path, capsys, settings, message
):
    run = suite / "small" / "nuer-0"
    assert record(run, altered(run, tmp_path / "run", **settings)) == 1
    assert message in capsys.readouterr().err
    assert not list(tmp_path.glob("results/*/*"))


def test_a_note_stands_with_its_runs(suite, record, tmp_path):
    assert record(suite / "small/nuer-0", "--note=rounded weights") == 0
    assert record(suite / "small/jem_baseline-0") == 0
    [line] = (x for x in (tmp_path / "page.md").read_text().splitlines() if "rounded weights" in x)
    assert line.startswith("| nuer | small |")


def test_replacing_a_row_drops_its_older_seeds(suite, record, tmp_path):
    run = suite / "small" / "nuer-0"
    longer = altered(run, tmp_path / "run", **{"seed": 1, "train.epochs": 9})
    assert record(run, suite / "small/jem_baseline-0") == 0
    assert record(longer) == 1
    assert record(longer, "--replace") == 0
    kept = {file.stem for file in tmp_path.glob("results/small/*")}
    assert kept == {"nuer-1", "jem_baseline-0"}
