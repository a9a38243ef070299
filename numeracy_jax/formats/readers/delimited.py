"""Reads CSV and TSV as people and spreadsheets save them."""

import io
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from numeracy_jax.formats.readers import header as headers
from numeracy_jax.formats.readers.cells import Dialect, Splitter, split_record
from numeracy_jax.formats.row import Columns, Row
from numeracy_jax.formats.source import BLOCK_SIZE, Source

_SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\s]*', re.IGNORECASE)  # Excel's convention
_TITLE_LINES = 5  # that may stand above the header of a table that is named .txt


class _Header(NamedTuple):
    names: headers.Names
    dialect: Dialect


def read_csv(source: Source, columns: Columns) -> Iterator[Row]:
    return _read_table(source, columns, ",")


def read_tsv(source: Source, columns: Columns) -> Iterator[Row]:
    return _read_table(source, columns, "\t")


def begins_like_tsv(source: Source, columns: Columns) -> bool:
    """Excel saves tables as .txt. Someone who names a field expects a table, too."""
    lines = _first_lines(source)
    if any(_names_columns(line, "\t", columns) for line in lines):
        return True
    if not lines or columns.required in ((), ("text",)):
        return False
    is_lone_header = columns.are_in(columns.respell((lines[0].strip(),)))
    return is_lone_header or "\t" in lines[0].strip()


def begins_like_csv(source: Source, columns: Columns) -> bool:
    lines = _first_lines(source)
    return any(_names_columns(line, separator, columns) for line in lines for separator in ",;|")


def _first_lines(source: Source) -> list[str]:
    """Of a pipe only the first, since it may be slow to send more."""
    wanted = _TITLE_LINES + 1 if source.suffix else 1
    for _ in range(headers.SEARCHED_ROWS):
        lines = [line for line in io.StringIO(source.head, newline="") if not line.isspace()]
        if len(lines) >= wanted or len(source.head) >= BLOCK_SIZE or not source.peek_line():
            break
    return lines[:wanted]


def _names_columns(line: str, separator: str, columns: Columns) -> bool:
    if separator != "\t" and f"{separator} " in line:  # prose, such as "Call, text, or write"
        return False
    names = _read_header([line], separator, columns).names
    return bool(columns.required) and sum(map(bool, names)) > 1 and columns.are_in(names)


def _read_table(source: Source, columns: Columns, usual_separator: str) -> Iterator[Row]:
    lines = source.lines()
    head = list(itertools.islice(lines, headers.SEARCHED_ROWS))
    if len(head) < headers.SEARCHED_ROWS and headers.are_blank(head):
        return
    candidates = list(_candidates(head, usual_separator + _SEPARATORS, columns))
    skipped = headers.find_header([each.names for each in candidates], columns, source.name)
    names, dialect = candidates[skipped]
    width = max(column for column, name in enumerate(names, 1) if name)
    splitter = Splitter(itertools.chain(head[skipped:], lines), dialect, len(names), source.name)
    records = splitter.records(first_number=skipped + 1)
    next(records, None)
    empty = empty_between_records = 0
    for number, cells in records:
        if not cells:
            empty += 1
            continue
        empty_between_records = empty
        if "" not in names and len(cells) == len(names):
            yield Row(dict(zip(names, cells, strict=True)), source.name, number)
        elif len(cells) >= width and headers.are_blank(cells[len(names) :]):
            yield Row(headers.name_cells(names, cells), source.name, number)
        else:
            raise Row({}, source.name, number).error(
                f"the header has {width} cells and this row {len(cells)}; "
                f"a cell that holds {dialect.separator!r} or a line break needs double quotes"
            )
    headers.report_empty_rows(empty_between_records, source.name)


def _candidates(head: list[str], separators: str, columns: Columns) -> Iterator[_Header]:
    """Each of the first lines, read as a header with the separator that suits it best."""
    for index, line in enumerate(head):
        if index == 0 and (declared := _SEPARATOR_LINE.fullmatch(line)):
            separators = declared[1]
            yield _Header((), Dialect(separators))
            continue
        readings = [_read_header(head[index:], separator, columns) for separator in separators]
        yield max(readings, key=lambda header: (columns.are_in(header.names), len(header.names)))


def _read_header(lines: list[str], separator: str, columns: Columns) -> _Header:
    plain = split_record(lines, Dialect(separator), strict=False)
    padded = len(plain) > 1 and all(cell.startswith(" ") for cell in plain[1:])
    cells = split_record(lines, Dialect(separator, padded=True), strict=False)
    names = columns.respell(tuple(cell.strip() for cell in cells))
    return _Header(names, Dialect(separator, padded))
