"""All that is known of the suite's rows: their runs, their surveys and their errors."""

import collections
import functools
import math
from typing import Any

from numeracy_jax.errors import NumeracyError
from numeracy_jax.experiments.config import read_config
from numeracy_jax.experiments.config_file import load_config
from numeracy_jax.experiments.identity import Identity, identify
from numeracy_jax.experiments.migrations import completed
from numeracy_jax.reproduce.suite import SUITE, Experiment
from numeracy_jax.reproduce.summary import Summary
from numeracy_jax.reproduce.surveys import Figures

RowKey = tuple[str, str]  # a preset and a name


class Findings:
    def __init__(self, *presets: str):
        self.presets = presets
        self.runs: dict[Experiment, list[Summary]] = {}  # each row's, by seed
        self.surveys: dict[RowKey, Figures] = {}
        self.errors: dict[RowKey, list[str]] = collections.defaultdict(list)

    def add(self, experiment: Experiment, run: Summary) -> None:
        """Refuses a run that can't be averaged with its row's others."""
        others = self.runs.get(experiment, [])
        for other in others:
            for key, value in _differences(run.config, other.config).items():
                raise NumeracyError(
                    f"{key} is {value!r}, but {completed(other.config)[key]!r} in seed"
                    f" {other.seed} of {experiment}"
                )
        kept = [other for other in others if other.seed != run.seed]
        self.runs[experiment] = sorted([*kept, run], key=lambda each: each.seed)

    @property
    def is_only_sample(self) -> bool:
        return self.presets == ("sample",)

    def rows(self) -> list[Experiment]:
        """Those of the presets at hand, and those that only another preset has."""
        here = {row.name for row in SUITE if row.preset in self.presets}
        return [
            row
            for row in SUITE
            if row.preset in self.presets or (row.name not in here and row.preset == _home(row))
        ]

    def finished(self, name: str) -> dict[Experiment, list[Summary]]:
        return {row: runs for row, runs in self.runs.items() if row.name == name}


def changes(experiment: Experiment, run: Summary) -> dict[str, Any]:
    """The settings in which a run departs from its row, apart from where the row's data lies."""
    return {
        key: "PATH" if key.endswith("path") else value
        for key, value in _differences(run.config, _planned(experiment)).items()
        if key not in experiment.sources
    }


def is_shortened(experiment: Experiment, run: Summary) -> bool:
    """Whether it trained for less long than its row asks."""
    changed, planned = changes(experiment, run), _planned(experiment)
    epochs, steps = planned["train.epochs"], planned["train.max_steps"] or math.inf
    return (
        changed.get("train.epochs", epochs) < epochs
        or 0 < changed.get("train.max_steps", 0) < steps
    )


def _home(row: Experiment) -> str:
    """The cheapest preset that runs this row on real data."""
    return next(e.preset for e in SUITE if e.name == row.name and e.preset != "sample")


def _differences(config: Identity, other: Identity) -> Identity:
    config, other = completed(config), completed(other)
    shared = [key for key in config if key in other and key != "seed"]
    return {key: config[key] for key in shared if not _is_same(key, config[key], other[key])}


def _is_same(key: str, value: Any, other: Any) -> bool:
    if key == "encoder":  # a copy of a hub model is recorded under its folder's name
        return value.rpartition("/")[2] == other.rpartition("/")[2]
    return value == other


@functools.cache
def _planned(experiment: Experiment) -> Identity:
    return identify(read_config(load_config(experiment.config, experiment.overrides)))
