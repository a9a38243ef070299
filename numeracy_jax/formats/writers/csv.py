"""Writes tagged records as CSV, a row for each numeral."""

import codecs
import csv
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, BinaryIO

from numeracy_jax.formats.jsonl import to_json
from numeracy_jax.formats.writers.record import Tagged, rename_clashes
from numeracy_jax.numerals.numeral import Numeral

_NUMERAL_COLUMNS = ("numeral", "start", "end", "value", "scaled", "unit", "type", "score")
_OWN_COLUMNS = ("record", *_NUMERAL_COLUMNS, "other_fields")
# Repeating a document beside each of its numerals would make the output quadratic in its length.
_LONGEST_REPEATED_CELL = 2000
# A signed number, such as -3.5, is no formula and should stay a number.
_FORMULA = re.compile(r"(?![+-][0-9.,]+(?:[eE][+-]?[0-9]+)?\Z)\s*[=+\-@＝＋－＠]")


def write_csv(chunks: Iterable[Sequence[Tagged]], stream: BinaryIO) -> None:
    writer = csv.writer(codecs.getwriter("utf-8")(stream, "backslashreplace"))
    numbers = itertools.count(1)
    names: list[str] = []
    for chunk in chunks:
        if chunk and not names:
            names = list(chunk[0].fields_and_text())
            writer.writerow(_header(names))
        for record in chunk:
            writer.writerows(_rows(next(numbers), record, names))
        stream.flush()
    if not names:
        writer.writerow(_header(["text"]))
        stream.flush()


def _header(names: list[str]) -> list[str]:
    return ["record", *map(_cell, rename_clashes(names, _OWN_COLUMNS)), *_OWN_COLUMNS[1:]]


def _rows(number: int, record: Tagged, names: list[str]) -> Iterator[list[Any]]:
    fields = record.fields_and_text()
    cells = [_cell(fields.pop(name, None)) for name in names]
    # The header is already out, so fields that the first record lacked share the last column.
    cells.append(_cell(fields or None))
    repeated = [cell if len(cell) <= _LONGEST_REPEATED_CELL else "" for cell in cells]
    for numeral in list(map(_numeral_cells, record.numerals)) or [[""] * len(_NUMERAL_COLUMNS)]:
        yield [number, *cells[:-1], *numeral, cells[-1]]
        cells = repeated


def _numeral_cells(n: Numeral) -> list[Any]:
    return [_cell(n.text), n.start, n.end, n.value, n.scaled, _cell(n.unit), n.type, n.score]


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    encoded = to_json(value).decode()
    return "" if encoded == "null" else encoded
