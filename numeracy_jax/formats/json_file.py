"""Reads and writes the small JSON files that describe runs and models."""

import json
from typing import Any

import msgspec
from etils import epath

from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.atomic import atomic_output


def read_json(file: epath.Path) -> dict[str, Any]:
    try:
        return msgspec.convert(json.loads(file.read_bytes()), dict[str, Any])
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise NumeracyError(f"{file}: can't read it: {error}") from error


def write_json(file: epath.Path, value: Any) -> None:
    with atomic_output(file) as stream:
        stream.write(json.dumps(value, indent=2, ensure_ascii=False).encode() + b"\n")
