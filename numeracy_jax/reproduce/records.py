"""Keeps real runs as small files, RESULTS/PRESET/NAME-SEED.json, with no text from the data."""

import dataclasses
import json
from collections.abc import Iterator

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


def record(workdir: epath.Path, results: epath.Path) -> Iterator[epath.Path]:
    """Records the workdir of one run, or of a suite. Yields each file that it writes."""
    patterns = ["results.json", *(f"{preset}/*/results.json" for preset in _REAL_PRESETS)]
    runs = sorted(file.parent for pattern in patterns for file in workdir.glob(pattern))
    if not (runs or _survey_files(workdir)):
        raise NumeracyError(f"{workdir} holds no finished run on real data")
    for survey in _survey_files(workdir):
        yield _write(results / survey.parent.name / survey.name, survey.read_text())
    findings = read_records(results)
    for folder in runs:
        row, run = _recognise(folder)
        findings.add(row, run)
        fields = dataclasses.asdict(run)
        del fields["examples"]
        lines = ",\n".join(f' "{name}": {json.dumps(value)}' for name, value in fields.items())
        yield _write(results / row.preset / f"{row.name}-{run.seed}.json", f"{{\n{lines}\n}}\n")


def _recognise(workdir: epath.Path) -> tuple[Experiment, Summary]:
    """The row that a run is closest to, among those of its config and its kind of model."""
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
    run = summarise(workdir)
    return min(rows, key=lambda row: len(changes(row, run))), run


def _survey_files(folder: epath.Path) -> list[epath.Path]:
    files = (folder / preset / f"{name}.json" for preset in _REAL_PRESETS for name in SURVEYS)
    return [file for file in files if file.exists()]


def _write(file: epath.Path, text: str) -> epath.Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    with atomic_output(file) as stream:
        stream.write(text.encode())
    return file
