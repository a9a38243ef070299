"""Reads the runs of earlier releases, which had fewer keys and some other defaults.

A field of a task's settings says how in its metadata. `if_absent` gives, from a run's identity,
what the key's absence meant, and `former_default` is the default that it had in 0.1.0.
"""

import dataclasses
import json
import logging
from typing import Any

from numeracy_jax.experiments.config import RunSettings
from numeracy_jax.experiments.identity import Identity, default_identity
from numeracy_jax.tasks.lookup import TaskType
from numeracy_jax.tasks.task import built_in_tasks, find_task

_log = logging.getLogger(__name__)

_ATTENTION_DROPOUT = "train.attention_dropout"


def with_new_keys(identity: Identity) -> Identity:
    """A run that began before a key was added had its default, unless `if_absent` differs."""
    implied = {key: rule(identity) for key, rule in _noted(identity, "if_absent").items()}
    implied[_ATTENTION_DROPOUT] = identity["train.dropout"]
    return default_identity(_task_of(identity)) | implied | identity


def completed(identity: Identity) -> Identity:
    """For comparing runs: a key that was left at a former default counts as at today's."""
    defaults = default_identity(_task_of(identity))
    return with_new_keys(identity) | {key: defaults[key] for key in _former_defaults(identity)}


def as_begun(begun: Identity, settings: RunSettings) -> RunSettings:
    """A run from 0.1.0 goes on with the defaults that it had."""
    if begun.get("task") != settings.task or not _is_from_first_release(begun):
        return settings
    model, train = dict(settings.model), settings.train
    defaults, implied = default_identity(settings.task_type), with_new_keys(begun)
    for key, value in _former_defaults(begun).items():
        name = key.removeprefix("model.")
        if model[name] == defaults[key]:
            model[name] = value
    for name, value in model.items():  # a preset may have taken up a key that the run never had
        key = f"model.{name}"
        if key not in begun and json.dumps(value) != json.dumps(implied[key]):
            _log.info("This run began with %s=%s, and goes on so.", key, implied[key])
            model[name] = implied[key]
    if not train.attention_dropout:
        train = dataclasses.replace(train, attention_dropout=train.dropout)
    return dataclasses.replace(settings, model=model, train=train)


def _is_from_first_release(identity: Identity) -> bool:
    return _ATTENTION_DROPOUT not in identity


def _former_defaults(identity: Identity) -> Identity:
    """The task's settings that a run from 0.1.0 left at a default that has since changed."""
    former = _noted(identity, "former_default") if _is_from_first_release(identity) else {}
    return {key: value for key, value in former.items() if identity.get(key) == value}


def _noted(identity: Identity, note: str) -> dict[str, Any]:
    task = _task_of(identity)
    fields = dataclasses.fields(task.settings_type) if task else ()
    return {f"model.{each.name}": each.metadata[note] for each in fields if note in each.metadata}


def _task_of(identity: Identity) -> TaskType | None:
    """None for a user's own task, since a name in a folder is never imported."""
    return find_task(identity["task"]) if identity["task"] in built_in_tasks() else None
