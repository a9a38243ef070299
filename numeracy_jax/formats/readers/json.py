"""Reads JSON lines, JSON arrays and pretty-printed objects, a record at a time."""

import itertools
import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from numeracy_jax.formats.row import Columns, Row, list_names
from numeracy_jax.formats.source import BLOCK_SIZE, Source

_MOST_PEEKS = 1000  # lines, nearly all of them blank
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder()
_STRING = r'"(?:[^"\\\r\n]|\\.)*+"'
# Headlines begin with brackets too ("[Video] 5 things"), so one character doesn't settle it.
_JSON_START = re.compile(
    rf"""\s* (?: (?:\[\s*)? \{{ \s* (?: {_STRING} \s* : | \}} \s* (?: [,\]] | $ ) )
               | \[ \s* (?: {_STRING} \s* , \s* " | (?: {_STRING} \s* )? \] \s* $ )
               | \[ \s* " [^\r\n]{{{BLOCK_SIZE // 2}}} )""",
    re.VERBOSE,
)
_UNDECIDED = re.compile(rf"\s*+ (?: \{{ | \[ \s*+ (?: \{{ | {_STRING} ,? )? )? \s*+", re.VERBOSE)


def read_json(source: Source, columns: Columns) -> Iterator[Row]:
    """People give either name to an array and to lines, so the content decides."""
    if _opening(source).lstrip().startswith("["):
        return _read_values(source.blocks(), source.name, columns)
    return _read_lines(source.lines(), source.name, columns)


def begins_like_json(source: Source, columns: Columns) -> bool:
    return bool(_JSON_START.match(_opening(source)))


def _opening(source: Source) -> str:
    """As few lines as tell JSON from text, since a pipe may be slow to send more."""
    for _ in range(_MOST_PEEKS):
        is_decided = len(source.head) >= BLOCK_SIZE or not _UNDECIDED.fullmatch(source.head)
        if is_decided or not source.peek_line():
            break
    return source.head


def _read_lines(lines: Iterator[str], source: str, columns: Columns) -> Iterator[Row]:
    """Reads a record a line, unless the first one turns out to span several."""
    decode = msgspec.json.Decoder().decode
    is_first = True
    for number, line in enumerate(lines, 1):
        try:
            value = decode(line)
        except (msgspec.DecodeError, ValueError, RecursionError):
            if line.isspace():
                continue
            try:
                # Slower, but it takes the NaN that Python writes, and explains itself better.
                value = json.loads(line.lstrip("\ufeff"))
            except (ValueError, RecursionError) as error:
                if is_first and getattr(error, "pos", None) == len(line):
                    yield from _read_values(itertools.chain([line], lines), source, columns)
                    return
                raise Row({}, source, number).error(_explain(error)) from error
        is_first = False
        yield _to_row(value, source, number, "line", columns)


def _read_values(pieces: Iterator[str], source: str, columns: Columns) -> Iterator[Row]:
    """Reads the items of an array, or a run of objects, from text that is cut up anywhere."""
    window = _Window(pieces)
    values = window.items() if window.skip("[") else window.values()
    for number in itertools.count(1):
        try:
            value = next(values)
        except StopIteration:
            return
        except (json.JSONDecodeError, RecursionError) as error:
            raise Row({}, source, number, "record").error(_explain(error)) from error
        yield _to_row(value, source, number, "record", columns)


def _to_row(value: Any, source: str, number: int, unit: str, columns: Columns) -> Row:
    if type(value) is str:
        value = {columns.bare: value}
    elif type(value) is not dict:
        message = f"a record must be a JSON object or string, not {json.dumps(value)[:40]}"
        raise Row({}, source, number, unit).error(message)
    for name in columns.required:
        if name not in value:
            fields = dict(zip(columns.respell(tuple(value)), value.values(), strict=True))
            if len(fields) < len(value):
                message = f"several fields have one name, bar case or spaces: {list_names(value)}"
                raise Row({}, source, number, unit).error(message)
            return Row(fields, source, number, unit)
    return Row(value, source, number, unit)


def _explain(error: Exception) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return f"bad JSON: {error}"
    problem = error.msg.removesuffix(" at").removesuffix(" starting")
    nearby = error.doc[max(0, error.pos - 20) : error.pos + 20].strip()
    return f"bad JSON: {problem}, near {nearby!r}"


class _Window:
    """Slides over JSON text, so that memory holds one record rather than the file."""

    def __init__(self, pieces: Iterator[str]):
        self._text, self._position, self._pieces = "", 0, pieces

    def values(self) -> Iterator[Any]:
        while self._peek():
            yield self._value()

    def items(self) -> Iterator[Any]:
        while not self.skip("]"):
            yield self._value()
            if not self.skip(",") and self._peek() != "]":
                raise self._error("Expecting ',' or ']'")
        if self._peek():
            raise self._error("Extra data after the array")

    def skip(self, mark: str) -> bool:
        found = self._peek() == mark
        self._position += found
        return found

    def _peek(self) -> str:
        """The next character that isn't a space, or nothing at the end."""
        while True:
            self._position = _SPACE.match(self._text, self._position).end()  # type: ignore
            if self._position < len(self._text) or not self._extend():
                return self._text[self._position : self._position + 1]

    def _value(self) -> Any:
        self._peek()
        while True:
            try:
                value, self._position = _DECODER.raw_decode(self._text, self._position)
                return value
            except json.JSONDecodeError as error:
                # The window's edge may fall in a string, or in a token as long as "-Infinity".
                at_edge = "Unterminated" in error.msg or len(self._text) - error.pos < 16
                if not (at_edge and self._extend()):
                    raise
            except ValueError as error:  # an integer too long for Python
                raise self._error(str(error).partition(":")[0]) from error

    def _extend(self) -> bool:
        # Growing by a multiple keeps the retries on a large record linear in its size.
        wanted = 3 * (len(self._text) - self._position)
        more = []
        for piece in self._pieces:
            more.append(piece)
            if (wanted := wanted - len(piece)) < 0:
                break
        if more:
            self._text, self._position = self._text[self._position :] + "".join(more), 0
        return bool(more)

    def _error(self, message: str) -> json.JSONDecodeError:
        return json.JSONDecodeError(message, self._text, self._position)
