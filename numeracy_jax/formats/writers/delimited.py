"""Writes CSV and TSV: a row for each span, or for each record where there are no spans."""

import codecs
import csv
import itertools
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from numeracy_jax.formats.jsonl import to_text
from numeracy_jax.formats.writers.result import Chunks, Result, Spans, rename_clashes

# The header goes out first, so fields that the first record lacks share the last column.
OTHER_FIELDS = "other_fields"
# Repeating a document beside each of its spans would make the output quadratic in its length.
_LONGEST_REPEATED_CELL = 2000
# A signed number, such as -3.5, is no formula and should stay a number.
_FORMULA = re.compile(r"(?![+-][0-9.,]+(?:[eE][+-]?[0-9]+)?\Z)\s*[=+\-@＝＋－＠]")


def write_csv(chunks: Chunks, stream: BinaryIO, spans: Spans | None) -> None:
    _write_table(chunks, stream, spans, ",")


def write_tsv(chunks: Chunks, stream: BinaryIO, spans: Spans | None) -> None:
    _write_table(chunks, stream, spans, "\t")


def unguarded(cell: str) -> str:
    """A cell without the apostrophe that kept it from being run as a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def _write_table(chunks: Chunks, stream: BinaryIO, spans: Spans | None, separator: str) -> None:
    writer = csv.writer(codecs.getwriter("utf-8")(stream, "backslashreplace"), delimiter=separator)
    numbers = itertools.count(1)
    attributes = spans.attributes if spans else []
    names: list[str] | None = None
    for chunk in chunks:
        if chunk and names is None:
            names = list(_fields(chunk[0], spans))
            writer.writerow(_header(names, spans))
        for result in chunk:
            cells = _record_cells(_fields(result, spans), names or [])
            if spans:
                found = result.added[spans.key]
                writer.writerows(_span_rows(next(numbers), cells, found, attributes))
            else:
                writer.writerow(cells)
        stream.flush()
    if names is None and spans:
        writer.writerow(_header(["text"], spans))


def _fields(result: Result, spans: Spans | None) -> dict[str, Any]:
    fields = result.merged()
    if spans:
        del fields[spans.key]
    return fields


def _header(names: list[str], spans: Spans | None) -> list[str]:
    before = ["record"] if spans else []
    after = [spans.singular, *spans.attributes[1:], OTHER_FIELDS] if spans else [OTHER_FIELDS]
    return [*before, *map(_cell, rename_clashes(names, before + after)), *after]


def _record_cells(fields: dict[str, Any], names: list[str]) -> list[str]:
    cells = [_cell(fields.pop(name, None)) for name in names]
    return [*cells, _cell(fields or None)]


def _span_rows(
    number: int, cells: list[str], found: list[Any], attributes: list[str]
) -> Iterator[list[Any]]:
    if not found:
        yield [number, *cells[:-1], *[""] * len(attributes), cells[-1]]
    repeated = [cell if len(cell) <= _LONGEST_REPEATED_CELL else "" for cell in cells]
    for span in found:
        values = [getattr(span, name) for name in attributes]
        span_cells = [_cell(value) if type(value) is str else value for value in values]
        yield [number, *cells[:-1], *span_cells, cells[-1]]
        cells = repeated


def _cell(value: Any) -> str:
    if not isinstance(value, str):
        value = to_text(value) or ""
    return f"'{value}" if _FORMULA.match(value) else value
