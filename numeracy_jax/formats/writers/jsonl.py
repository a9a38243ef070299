"""Writes tagged records as JSON lines."""

from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO

from numeracy_jax.formats.jsonl import write_jsonl
from numeracy_jax.formats.writers.record import Tagged, rename_clashes


def write_json_lines(chunks: Iterable[Sequence[Tagged]], stream: BinaryIO) -> None:
    for chunk in chunks:
        write_jsonl(map(_to_object, chunk), stream)


def _to_object(record: Tagged) -> dict[str, Any]:
    fields = record.fields_and_text()
    if "numerals" in fields:
        fields = dict(zip(rename_clashes(fields, ["numerals"]), fields.values(), strict=True))
    fields["numerals"] = record.numerals
    return fields
