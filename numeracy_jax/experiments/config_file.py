"""Loads `FILE.py[:preset]`, and applies `--config.key=value` overrides to it."""

import ast
import copy
import importlib.resources
import logging
import os
import runpy
import traceback
from collections.abc import Mapping
from typing import Any

import ml_collections
from flax import traverse_util

from numeracy_jax.errors import NumeracyError, reason
from numeracy_jax.experiments.config import require_key
from numeracy_jax.formats.row import plain_value
from numeracy_jax.tasks.lookup import importing_beside

_log = logging.getLogger(__name__)

_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


def load_config(name: str, overrides: Mapping[str, Any] | None = None) -> ml_collections.ConfigDict:
    """The configs that ship with the package are found from any folder."""
    file, dot_py, preset = name.rpartition(".py")
    path, preset = file + dot_py, preset.removeprefix(":")
    if not os.path.isfile(path) and os.path.dirname(path) in ("", "configs", "./configs"):
        path = str(importlib.resources.files("numeracy_jax.configs") / os.path.basename(path))
    if not os.path.isfile(path):
        raise NumeracyError(f"--config={name}: no such config file (try configs/jem.py)")
    with importing_beside(path):
        return overridden(_run_config_file(path, preset), overrides or {})


def overridden(
    config: ml_collections.ConfigDict, overrides: Mapping[str, Any]
) -> ml_collections.ConfigDict:
    """A copy, with dotted keys set. A string is read as the key's type, as a flag's value is."""
    config = copy.deepcopy(config)
    current = traverse_util.flatten_dict(config.to_dict(), sep=".")
    for key, value in overrides.items():
        require_key(key, current, "--config.")
        try:
            config.update_from_flattened_dict({key: _typed(key, value, current[key])})
        except TypeError as error:
            kind = type(current[key]).__name__
            raise NumeracyError(f"--config.{key}: {value!r} isn't of type {kind}") from error
    if "encoder" in overrides and config.get("init_from"):  # which a preset may have set
        _log.warning(
            "The encoder %s is ignored, since init_from is %s. To use it, set init_from to ''.",
            *(config.encoder, config.init_from),
        )
    return config


def _run_config_file(path: str, preset: str) -> ml_collections.ConfigDict:
    try:
        module = runpy.run_path(path, run_name=os.path.abspath(path))  # which names its tasks
        if "get_config" not in module:
            raise NumeracyError(f"{path} doesn't define get_config()")
        config = module["get_config"](preset) if preset else module["get_config"]()
    except (AttributeError, KeyError, TypeError) as error:  # how a ConfigDict refuses a setting
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == path]
        raise NumeracyError(f"{path}{''.join(lines[-1:])}: {reason(error)}") from error
    if not isinstance(config, ml_collections.ConfigDict):
        raise NumeracyError(f"{path}: get_config() must return a ConfigDict")
    return config


def _typed(key: str, value: Any, current: Any) -> Any:
    if isinstance(value, str | os.PathLike):
        return _parse(key, os.fspath(value), current)
    value = plain_value(value)
    return tuple(value) if isinstance(value, list) else value


def _parse(key: str, text: str, current: Any) -> Any:
    kind = type(current)
    try:
        if kind is bool:
            return _BOOLEANS[text.lower()]
        return kind(ast.literal_eval(text) if kind is tuple else text)
    except (KeyError, ValueError, TypeError, SyntaxError) as error:
        raise NumeracyError(f"--config.{key}: {text!r} isn't of type {kind.__name__}") from error
