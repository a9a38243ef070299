"""Keeps real runs as small files, RESULTS/PRESET/NAME-SEED.json, with no text from the data."""

import dataclasses
import json
from collections.abc import Iterator, Sequence

import msgspec
from etils import epath
from flax import traverse_util

from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.atomic import atomic_output
from numeracy_jax.formats.json_file import read_json
from numeracy_jax.reproduce.findings import Findings, changes
from numeracy_jax.reproduce.suite import SUITE, Experiment
from numeracy_jax.reproduce.summary import Summary, summarise
from numeracy_jax.reproduce.surveys import SURVEYS

_REAL_PRESETS = ("small", "paper")


def read_records(results: epath.Path) -> Findings:
    findings = Findings(*_REAL_PRESETS)
    for file in _survey_files(results):
        findings.surveys[file.parent.name, file.stem] = read_json(file)["figures"]
    for row in findings.rows():
        for file in sorted(results.glob(f"{row.preset}/{row.name}-*.json")):
            try:
                findings.add(row, msgspec.convert(read_json(file), Summary))
            except msgspec.ValidationError as error:
                raise NumeracyError(f"{file} isn't a recorded run: {error}") from error
    return findings


def record(
    workdirs: Sequence[epath.Path], results: epath.Path, replace: bool, note: str
) -> Iterator[str]:
    """Records the workdirs of runs, or of suites, and yields a line for each file that it changes.

    With `replace`, the runs of a row take the place of all of its recorded seeds. Without it, they
    must be new seeds with the same settings, so that no mean mixes two versions of a row. If a run
    is refused, nothing is written.
    """
    folders = [folder for workdir in workdirs for folder in _finished_runs(workdir)]
    found = [(folder, *_recognise(folder, note)) for folder in folders]
    findings = read_records(results)
    older = {row: findings.runs.pop(row) for _, row, _ in found if replace and row in findings.runs}
    for folder, row, run in found:
        try:
            _refuse_rerun(run, findings.runs.get(row, []))
            findings.add(row, run)
        except NumeracyError as error:
            advice = "" if replace else "; --replace drops the row's recorded seeds"
            raise NumeracyError(f"{folder}: {error}{advice}") from error

    for survey in (file for workdir in workdirs for file in _survey_files(workdir)):
        yield _write(results / survey.parent.name / survey.name, survey.read_text())
    for _, row, run in found:
        yield _write(_file(results, row, run.seed), _as_text(run))
    for row, runs in older.items():
        for seed in sorted({run.seed for run in runs} - {run.seed for run in findings.runs[row]}):
            _file(results, row, seed).unlink()
            yield f"Removed {_file(results, row, seed)}."


def _finished_runs(workdir: epath.Path) -> list[epath.Path]:
    patterns = ["results.json", *(f"{preset}/*/results.json" for preset in _REAL_PRESETS)]
    runs = sorted(file.parent for pattern in patterns for file in workdir.glob(pattern))
    if not (runs or _survey_files(workdir)):
        raise NumeracyError(f"{workdir} holds no finished run on real data")
    return runs


def _refuse_rerun(run: Summary, recorded: list[Summary]) -> None:
    if any(other.seed == run.seed and other.metrics != run.metrics for other in recorded):
        raise NumeracyError(f"its row has another run with seed {run.seed}")


def _recognise(workdir: epath.Path, note: str) -> tuple[Experiment, Summary]:
    """The row that a run is closest to, among those of its config and its kind of model.

    Between rows that differ only in their data, a folder named NAME-SEED decides.
    """
    config = read_json(workdir / "results.json")["config"]
    if config["data"]["sample"] and not config["data"]["path"]:
        raise NumeracyError(f"{workdir} ran on the sample, whose scores aren't results")
    rows = [
        row
        for row in SUITE
        if row.preset in _REAL_PRESETS
        and row.name.partition("_")[0] == config["task"]
        and row.config.endswith(f":{config['preset']}")
        and row.overrides.items() <= traverse_util.flatten_dict(config, sep=".").items()
    ]
    if not rows:
        raise NumeracyError(
            f"{workdir}: the suite has no row for this {config['task']} model with the preset"
            f" {config['preset']!r}"
        )
    run = dataclasses.replace(summarise(workdir), note=note)
    named = workdir.name.rpartition("-")[0]
    return min(rows, key=lambda row: (len(changes(row, run)), row.name != named)), run


def _survey_files(folder: epath.Path) -> list[epath.Path]:
    files = (folder / preset / f"{name}.json" for preset in _REAL_PRESETS for name in SURVEYS)
    return [file for file in files if file.exists()]


def _file(results: epath.Path, row: Experiment, seed: int) -> epath.Path:
    return results / row.preset / f"{row.name}-{seed}.json"


def _as_text(run: Summary) -> str:
    """JSON with a line for each field."""
    fields = dataclasses.asdict(run)
    del fields["examples"]
    lines = ",\n".join(f' "{name}": {json.dumps(value)}' for name, value in fields.items())
    return f"{{\n{lines}\n}}\n"


def _write(file: epath.Path, text: str) -> str:
    file.parent.mkdir(parents=True, exist_ok=True)
    with atomic_output(file) as stream:
        stream.write(text.encode())
    return f"Wrote {file}."
