"""All that is known of the suite's rows: their runs, their surveys and their errors."""

import collections
import functools
from typing import Any

from numeracy_jax.errors import NumeracyError
from numeracy_jax.experiments.config import read_config
from numeracy_jax.experiments.config_file import load_config
from numeracy_jax.experiments.workdir import Identity, completed, identify
from numeracy_jax.reproduce.suite import SUITE, Experiment
from numeracy_jax.reproduce.summary import Summary
from numeracy_jax.reproduce.surveys import Figures

RowKey = tuple[str, str]  # a preset and a name


class Findings:
    def __init__(self, *presets: str):
        self.presets = presets
        self.runs: dict[Experiment, list[Summary]] = {}  # in the order of their seeds
        self.surveys: dict[RowKey, Figures] = {}
        self.errors: dict[RowKey, list[str]] = collections.defaultdict(list)

    def add(self, experiment: Experiment, run: Summary) -> None:
        """Refuses a run that can't be averaged with its row's others."""
        others = self.runs.get(experiment, [])
        for other in others:
            for key, value in _differences(run.config, other.config).items():
                raise NumeracyError(
                    f"{key} is {value!r}, but {completed(other.config)[key]!r} in seed"
                    f" {other.seed} of {experiment}: remove one of the two"
                )
        kept = [other for other in others if other.seed != run.seed]
        self.runs[experiment] = sorted([*kept, run], key=lambda each: each.seed)

    def rows(self, name: str = "") -> list[Experiment]:
        """Those of the presets at hand, and those that only another preset has."""
        here = {row.name for row in SUITE if row.preset in self.presets}
        return [
            row
            for row in SUITE
            if name in ("", row.name)
            and (row.preset in self.presets or (row.name not in here and row.preset == _home(row)))
        ]

    def finished(self, name: str) -> dict[Experiment, list[Summary]]:
        return {row: self.runs[row] for row in self.rows(name) if row in self.runs}


def changes(experiment: Experiment, run: Summary) -> dict[str, Any]:
    """The settings in which a run departs from its row, apart from where the row's data lies."""
    return {
        key: "PATH" if key.endswith("path") else value
        for key, value in _differences(run.config, _planned(experiment)).items()
        if key not in experiment.sources
    }


def _home(row: Experiment) -> str:
    """The cheapest preset that runs this row on real data."""
    return next(e.preset for e in SUITE if e.name == row.name and e.preset != "sample")


def _differences(config: Identity, other: Identity) -> Identity:
    config, other = completed(config), completed(other)
    return {k: value for k, value in config.items() if k != "seed" and other.get(k, value) != value}


@functools.cache
def _planned(experiment: Experiment) -> Identity:
    return identify(read_config(load_config(experiment.config, experiment.overrides)))
