"""Loads `FILE.py[:preset]`, and applies `--config.key=value` overrides to it."""

import ast
import importlib.resources
import os
import runpy
import traceback
from collections.abc import Mapping
from typing import Any

import ml_collections
from flax import traverse_util

from numeracy_jax.errors import NumeracyError, reason
from numeracy_jax.experiments.config import require_key

_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


def load_config(name: str, overrides: Mapping[str, Any] | None = None) -> ml_collections.ConfigDict:
    """The configs that ship with the package are found from any folder."""
    file, dot_py, preset = name.rpartition(".py")
    path, preset = file + dot_py, preset.removeprefix(":")
    if not os.path.isfile(path) and os.path.dirname(path) in ("", "configs", "./configs"):
        path = str(importlib.resources.files("numeracy_jax.configs") / os.path.basename(path))
    if not os.path.isfile(path):
        raise NumeracyError(f"--config={name}: no such config file (try configs/jem.py)")
    config = _run_config_file(path, preset)
    current = traverse_util.flatten_dict(config.to_dict(), sep=".")
    for key, value in (overrides or {}).items():
        require_key(key, current, "--config.")
        typed = _parse(key, value, current[key]) if isinstance(value, str) else value
        config.update_from_flattened_dict({key: typed})
    return config


def _run_config_file(path: str, preset: str) -> ml_collections.ConfigDict:
    try:
        if "get_config" not in (module := runpy.run_path(path)):
            raise NumeracyError(f"{path} doesn't define get_config()")
        config = module["get_config"](preset) if preset else module["get_config"]()
    except (AttributeError, KeyError, TypeError) as error:  # how a ConfigDict refuses a setting
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == path]
        raise NumeracyError(f"{path}{''.join(lines[-1:])}: {reason(error)}") from error
    if not isinstance(config, ml_collections.ConfigDict):
        raise NumeracyError(f"{path}: get_config() must return a ConfigDict")
    return config


def _parse(key: str, text: str, current: Any) -> Any:
    kind = type(current)
    try:
        if kind is bool:
            return _BOOLEANS[text.lower()]
        return kind(ast.literal_eval(text) if kind is tuple else text)
    except (KeyError, ValueError, TypeError, SyntaxError) as error:
        raise NumeracyError(f"--config.{key}: {text!r} isn't of type {kind.__name__}") from error
