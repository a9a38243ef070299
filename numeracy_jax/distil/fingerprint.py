"""Names a step's folder for all that goes into it, so that stale work is never resumed."""

import hashlib
import pathlib
from typing import Any

import msgspec
import numpy as np
from etils import epath


def step_folder(workdir: pathlib.Path, step: str, *inputs: Any) -> epath.Path:
    """`inputs` are arrays, plain values, and dataclasses and containers of them."""
    encoded = msgspec.msgpack.encode(inputs, enc_hook=_array_digest, order="deterministic")
    folder = epath.Path(workdir / f"{step}-{hashlib.sha256(encoded).hexdigest()[:12]}")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _array_digest(array: Any) -> str:
    return hashlib.sha256(np.ascontiguousarray(array).tobytes()).hexdigest()
