"""Spells values as JSON, and writes JSON lines."""

import datetime
import json
from collections.abc import Iterable
from typing import Any, BinaryIO

import msgspec


def _as_builtin(value: Any) -> Any:
    if hasattr(value, "tolist"):  # NumPy and JAX arrays and scalars
        return value.tolist()
    if isinstance(value, datetime.date | datetime.timedelta):  # pandas' own, from Parquet
        return value.isoformat()  # type: ignore[union-attr]
    raise TypeError(f"can't write a {type(value).__name__} as JSON")


_ENCODER = msgspec.json.Encoder(enc_hook=_as_builtin, decimal_format="number")


def to_json(item: Any) -> bytes:
    """Compact UTF-8 JSON for dicts, lists, dataclasses and arrays. NaN becomes null."""
    try:
        return _ENCODER.encode(item)
    except UnicodeEncodeError:  # half a surrogate pair, which only an escape can spell
        plain = msgspec.to_builtins(item, enc_hook=_as_builtin)
        without_nan = json.loads(json.dumps(plain), parse_constant=lambda _: None)
        return json.dumps(without_nan, separators=(",", ":")).encode()


def to_text(value: Any) -> str | None:
    """A value for a cell of text: a string as it is, a date in ISO 8601, and the rest as JSON."""
    if isinstance(value, str):
        return value
    encoded = to_json(value).decode()
    if encoded == "null":
        return None
    return json.loads(encoded) if encoded.startswith('"') else encoded


def write_jsonl(items: Iterable[Any], stream: BinaryIO) -> None:
    """Writes a line for each item, then flushes."""
    stream.writelines(to_json(item) + b"\n" for item in items)
    stream.flush()
