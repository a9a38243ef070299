"""Writes JSON lines, or one JSON array with a record on each line."""

from typing import BinaryIO

from numeracy_jax.formats.jsonl import to_json, write_jsonl
from numeracy_jax.formats.writers.result import Chunks, Result, Spans


def write_lines(chunks: Chunks, stream: BinaryIO, spans: Spans | None) -> None:
    for chunk in chunks:
        write_jsonl(map(Result.merged, chunk), stream)


def write_array(chunks: Chunks, stream: BinaryIO, spans: Spans | None) -> None:
    stream.write(b"[")
    separator = b"\n"
    for chunk in chunks:
        for result in chunk:
            stream.write(separator + to_json(result.merged()))
            separator = b",\n"
        stream.flush()
    stream.write(b"\n]\n")
