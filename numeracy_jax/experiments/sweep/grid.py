"""Turns `--vary=KEY=A,B` flags into a run for every combination."""

import dataclasses
import hashlib
import itertools
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from etils import epath
from flax import traverse_util

from numeracy_jax.errors import NumeracyError
from numeracy_jax.experiments.config import read_config, require_key
from numeracy_jax.experiments.config_file import load_config
from numeracy_jax.experiments.sweep.jobs import Job

Settings = dict[str, Any]  # the keys that vary, with values of their own types

MOST_RUNS = 10_000
_LONGEST_NAME = 200  # file systems take 255 bytes


@dataclasses.dataclass(frozen=True)
class Point:
    settings: Settings
    job: Job


def make_grid(
    config: str, overrides: Mapping[str, str], varied: Sequence[str], folder: epath.Path
) -> list[Point]:
    """Checks every combination, so that a typo doesn't come to light hours in.

    The seed changes last, so a sweep that is cut short has every setting, with fewer seeds.
    """
    axes = _read_axes(config, overrides, varied)
    if (runs := math.prod(map(len, axes.values()))) > MOST_RUNS:
        raise NumeracyError(f"--vary makes {runs:,} runs, and the limit is {MOST_RUNS:,}")
    keys = sorted(axes, key=lambda key: key != "seed")
    points = []
    for values in itertools.product(*(axes[key] for key in keys)):
        settings = dict(zip(keys, values, strict=True))
        read_config(load_config(config, {**overrides, **settings}))
        name = _name(settings)
        texts = {key: str(value) for key, value in settings.items()}
        points.append(
            Point(settings, Job(name, config, {**overrides, **texts}, str(folder / name)))
        )
    return points


def _read_axes(
    config: str, overrides: Mapping[str, str], varied: Sequence[str]
) -> dict[str, list[Any]]:
    known = _flat_config(config, overrides)
    axes: dict[str, list[Any]] = {}
    for flag in varied:
        key, equals, texts = flag.partition("=")
        if not (equals and texts):
            raise NumeracyError(
                f"--vary={flag}: give a key and its values, as in --vary=seed=0,1,2"
            )
        require_key(key, known, "--vary=")
        if key in ("task", "preset"):
            raise NumeracyError(f"--vary={key}: --config sets this; make a sweep for each")
        if key in axes or key in overrides:
            raise NumeracyError(f"--vary={key}: this key is given twice")
        values = [_flat_config(config, {key: text.strip()})[key] for text in texts.split(",")]
        if len(set(values)) < len(values):
            raise NumeracyError(f"--vary={flag}: a value is given twice")
        axes[key] = values
    return axes


def _flat_config(config: str, overrides: Mapping[str, str]) -> dict[str, Any]:
    return traverse_util.flatten_dict(load_config(config, overrides).to_dict(), sep=".")


def _name(settings: Settings) -> str:
    """A folder's name, which is the same however the flags are ordered or the values spelt."""
    exact = ",".join(f"{key}={value}" for key, value in sorted(settings.items()))
    plain = re.sub(r"[^\w.,=-]+", "_", exact, flags=re.ASCII)[:_LONGEST_NAME]
    if plain == exact:
        return exact
    return f"{plain}-{hashlib.sha256(exact.encode(errors='replace')).hexdigest()[:8]}"
