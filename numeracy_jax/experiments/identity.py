"""What makes two runs the same: a flat dict, which a workdir keeps as its run.json."""

import dataclasses
import functools
import json
from typing import Any

from flax import traverse_util

from numeracy_jax.data.folders import fingerprint
from numeracy_jax.experiments.config import RunSettings
from numeracy_jax.tasks.lookup import TaskType

Identity = dict[str, Any]

_WITHOUT_EFFECT = (
    "preset",
    "train.checkpoint_every",
    "train.checkpoint_seconds",
    "train.log_every",
)


def identify(settings: RunSettings) -> Identity:
    """Data counts by its content and a user's task by its name, so both may move."""
    return _flattened(dataclasses.replace(settings, task=settings.task_type.name))


@functools.cache
def default_identity(task: TaskType | None) -> Identity:
    """Without a task, only the keys that every run has."""
    model = dataclasses.asdict(task.settings_type()) if task else {}
    return _flattened(RunSettings(task.name if task else "", model))


def _flattened(settings: RunSettings) -> Identity:
    flat = traverse_util.flatten_dict(json.loads(json.dumps(dataclasses.asdict(settings))), sep=".")
    return {
        key: f"data {fingerprint(value)}" if key.endswith("path") and value else value
        for key, value in flat.items()
        if key not in _WITHOUT_EFFECT
    }
