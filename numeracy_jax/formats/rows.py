"""Streams the records of a user's file, whatever its format. Every command reads through here."""

import io
import itertools
import logging
import os
import re
from collections.abc import Iterator, Sequence
from typing import TextIO

from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.opening import open_text
from numeracy_jax.formats.readers.delimited import read_table
from numeracy_jax.formats.readers.json import read_json_lines, read_json_values
from numeracy_jax.formats.row import Row

__all__ = ["FORMATS", "Row", "read_rows"]

FORMATS = ("text", "jsonl", "json", "csv", "tsv")
_FORMAT_OF_SUFFIX = {".txt": "text", ".ndjson": "jsonl", ".tab": "tsv"} | {
    f".{name}": name for name in FORMATS
}

_BLOCK_SIZE = 1 << 16  # a whole array may be on one line
_STRING = r'"(?:[^"\\\r\n]|\\.)*+"'
# Headlines begin with brackets too ("[Video] 5 things"), so one character doesn't settle it.
_JSON_START = re.compile(
    rf"""\s* (?: (?:\[\s*)? \{{ \s* (?: {_STRING} \s* : | \}} \s* (?: [,\]] | $ ) )
               | \[ \s* (?: {_STRING} \s* , \s* " | (?: {_STRING} \s* )? \] \s* $ )
               | \[ \s* " [^\r\n]{{{_BLOCK_SIZE // 2}}} )""",
    re.VERBOSE,
)
_UNDECIDED = re.compile(rf"\s*+ (?: \{{ | \[ \s*+ (?: \{{ | {_STRING} ,? )? )? \s*+", re.VERBOSE)


def read_rows(
    path: str | os.PathLike[str], required: Sequence[str] = ("text",), format: str | None = None
) -> Iterator[Row]:
    """The records of a file, or of standard input for "-", in order.

    `required` names the fields that the caller wants. They locate a table's header, and match
    names in another case or with stray spaces. A bare line or string goes in the first of them.
    `format` is one of FORMATS; by default the extension decides, or else the first line.
    """
    if format is not None and format not in FORMATS:
        raise NumeracyError(f"unknown format {format!r}: choose from {', '.join(FORMATS)}")
    path, required = os.fspath(path), tuple(required)
    source = "standard input" if path == "-" else path
    with open_text(path, source) as (stream, suffix):
        rows = _parse(stream, source, required, format or _FORMAT_OF_SUFFIX.get(suffix))
        if (first := next(rows, None)) is None:
            logging.getLogger(__name__).warning("%s holds no records", source)
            return
        yield first
        yield from rows


def _parse(
    stream: TextIO, source: str, required: tuple[str, ...], format: str | None
) -> Iterator[Row]:
    if format in ("csv", "tsv"):
        return read_table(stream, source, required, "," if format == "csv" else "\t")
    head = _peek(stream)
    if format == "text" or (format is None and not _JSON_START.match(head)):
        return _read_text(_lines(head, stream), source, required[0] if required else "text")
    if head.lstrip().startswith("["):
        blocks = iter(lambda: stream.read(_BLOCK_SIZE), "")
        return read_json_values(itertools.chain([head], blocks), source, required)
    return read_json_lines(_lines(head, stream), source, required)


def _read_text(lines: Iterator[str], source: str, field: str) -> Iterator[Row]:
    """Blank lines are records, so that output lines up with input, except at the file's end."""
    held: list[Row] = []
    for number, line in enumerate(lines, 1):
        held.append(Row({field: line.rstrip("\r\n")}, source, number))
        if not line.isspace():
            yield from held
            held.clear()


def _peek(stream: TextIO) -> str:
    """As few lines as tell JSON from text, since a pipe may be slow to send more."""
    head = ""
    while len(head) < _BLOCK_SIZE and _UNDECIDED.fullmatch(head):
        if not (line := stream.readline(_BLOCK_SIZE)):
            break
        head += line
    return head


def _lines(head: str, stream: TextIO) -> Iterator[str]:
    """All the lines, those that were peeked at included."""
    if len(head) >= _BLOCK_SIZE:
        head += stream.readline()  # the peek may have stopped inside a line
    return itertools.chain(io.StringIO(head, newline=""), stream)
