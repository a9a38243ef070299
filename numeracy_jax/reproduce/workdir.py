"""Runs rows of the suite in a workdir, and reads back what they left.

DIR/PRESET holds a folder NAME-SEED for each run, NAME.json for each survey, and a file that
ends in .error for each of either that didn't finish.
"""

import contextlib
import dataclasses
import fnmatch
import logging
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from etils import epath
from flax import traverse_util

from numeracy_jax.data.corpus import SAMPLE
from numeracy_jax.data.folders import fingerprint
from numeracy_jax.errors import NumeracyError, Preempted
from numeracy_jax.experiments.config import DataSettings, read_config, require_key
from numeracy_jax.experiments.config_file import load_config
from numeracy_jax.experiments.sweep.jobs import Job
from numeracy_jax.experiments.sweep.schedule import prepare_folder, run_side_by_side
from numeracy_jax.formats.json_file import read_json, write_json
from numeracy_jax.parallel import hosts
from numeracy_jax.reproduce.findings import Findings
from numeracy_jax.reproduce.suite import FIRST_REPORT, PRESETS, SUITE, Experiment
from numeracy_jax.reproduce.summary import summarise
from numeracy_jax.reproduce.surveys import SURVEYS, Surveyed

_log = logging.getLogger(__name__)

_MANUAL_DOWNLOADS = ("titles", "nquad", "finnum", "numhg")
_SET_BY_FLAGS = ("task", "preset", "seed", "data.path", "data.sample")


class _Skipped(NumeracyError):
    """A row lacks something to start with. That is no failure."""


class SuiteRun:
    """Checks the request at once, so that a typo doesn't come to light hours in."""

    def __init__(
        self,
        workdir: epath.Path,
        preset: str,
        only: Sequence[str],
        paths: Mapping[str, str],
        overrides: Mapping[str, str],
    ):
        self._folder, self._preset, self._paths = workdir / preset, preset, paths
        rows = [row for row in SUITE if row.preset == preset]
        patterns = only or ([*SURVEYS, *FIRST_REPORT] if preset == "sample" else ["*"])
        names = _select([*SURVEYS, *(row.name for row in rows)], patterns, preset)
        self._surveys = [name for name in SURVEYS if name in names]
        self._rows = [row for row in rows if row.name in names]
        self._overrides = _share_out(overrides, self._rows)
        self.failures: list[str] = []

    def run(self, seeds: Sequence[int], devices_per_run: int) -> None:
        """Every host must call it. The first one takes the surveys, and keeps the notes."""
        prepare_folder(self._folder)
        jobs = []
        with hosts.failing_together():
            for name in self._surveys if hosts.is_leader() else ():
                with self._attempt(name):
                    self._survey(name)
                    self._note(name, "")
            for seed in seeds:  # so that a suite cut short has every row, if with fewer seeds
                for row in self._rows:
                    with self._attempt(f"{row.name}-{seed}"):
                        jobs.append(self._job(row, seed))
        outcomes = run_side_by_side(jobs, devices_per_run) if jobs else []
        with hosts.failing_together():
            for outcome in outcomes:
                if outcome.error:
                    self._fail(outcome.name, outcome.error)
                elif outcome.is_done:
                    self._note(outcome.name, "")
        if any(outcome.is_stopped for outcome in outcomes):
            raise Preempted("stopped and saved; the same command goes on")

    def _survey(self, name: str) -> None:
        survey, file = SURVEYS[name], self._folder / f"{name}.json"
        path = "" if self._preset == "sample" else self._path(survey.source)
        data = DataSettings(path, sample=self._preset == "sample")
        version = fingerprint(path or SAMPLE) if path or data.sample else "public"
        if not (file.exists() and read_json(file)["data"] == version):
            write_json(file, dataclasses.asdict(Surveyed(version, survey.take(data))))

    def _job(self, row: Experiment, seed: int) -> Job:
        data = {key: self._path(source) for key, source in row.sources.items()}
        settings = {**row.overrides, **data, **self._overrides[row], "seed": seed}
        name = f"{row.name}-{seed}"
        return Job(name, row.config, settings, str(self._folder / name))

    def _path(self, source: str) -> str:
        if source in _MANUAL_DOWNLOADS and source not in self._paths:
            raise _Skipped(f"needs --{source}")
        return self._paths.get(source, "")

    @contextlib.contextmanager
    def _attempt(self, name: str) -> Iterator[None]:
        try:
            yield
        except _Skipped as lack:
            _log.info("Skipped %s: %s.", name, lack)
            if not any((self._folder / f"{name}{end}").exists() for end in ("", ".json")):
                self._note(name, str(lack))
        except Exception as error:  # whatever it is, the other rows are still worth running
            is_ours = isinstance(error, NumeracyError)
            cause = str(error) if is_ours else f"{type(error).__name__}: {error}"
            _log.error("%s failed: %s", name, cause, exc_info=not is_ours)
            self._fail(name, cause)

    def _fail(self, name: str, cause: str) -> None:
        self._note(name, f"{name} failed: {cause.splitlines()[0]}")
        self.failures.append(name)

    def _note(self, name: str, text: str) -> None:
        """Says why something isn't done. No text takes back an earlier note."""
        if not hosts.is_leader():
            return
        note = self._folder / f"{name}.error"
        if text:
            note.write_text(text)
        elif note.exists():
            note.unlink()


def read_workdir(workdir: epath.Path) -> Findings:
    findings = Findings(*(preset for preset in PRESETS if (workdir / preset).exists()))
    if not findings.presets:
        raise NumeracyError(f"{workdir}: `numeracy reproduce` has run nothing here")
    for preset in findings.presets:
        for name in SURVEYS:
            if (file := workdir / preset / f"{name}.json").exists():
                findings.surveys[preset, name] = read_json(file)["figures"]
        for note in sorted((workdir / preset).glob("*.error")):
            findings.errors[preset, note.stem.partition("-")[0]].append(note.read_text())
    for row in findings.rows():
        for file in sorted(workdir.glob(f"{row.preset}/{row.name}-*/results.json")):
            try:
                findings.add(row, summarise(file.parent))
            except NumeracyError as error:
                _log.warning("Left out %s: %s", file.parent, error)
                findings.errors[row.preset, row.name].append(f"{file.parent.name}: {error}")
    return findings


def _select(names: list[str], patterns: Sequence[str], preset: str) -> set[str]:
    for pattern in patterns:
        if not fnmatch.filter(names, pattern):
            raise NumeracyError(
                f"--only={pattern}: the {preset} preset's rows are {', '.join(names)}"
            )
    return {name for pattern in patterns for name in fnmatch.filter(names, pattern)}


def _share_out(
    overrides: Mapping[str, str], rows: list[Experiment]
) -> dict[Experiment, dict[str, str]]:
    """Each row gets the keys that its config has."""
    shares = {}
    known: dict[str, Any] = {}
    for row in rows:
        keys = traverse_util.flatten_dict(load_config(row.config).to_dict(), sep=".")
        known |= keys
        shares[row] = {key: value for key, value in overrides.items() if key in keys}
        read_config(load_config(row.config, shares[row]))
    for key in overrides:
        if key in _SET_BY_FLAGS:
            raise NumeracyError(f"--config.{key}: the suite sets this itself; see --help")
        if rows:
            require_key(key, known, "--config.")
    return shares
