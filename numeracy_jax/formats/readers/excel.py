"""Reads an Excel workbook a row at a time, with each cell's own type."""

import contextlib
import itertools
import logging
import warnings
from collections.abc import Iterator
from typing import Any

from numeracy_jax.errors import NumeracyError, reason
from numeracy_jax.formats.readers import header as headers
from numeracy_jax.formats.row import Columns, Row
from numeracy_jax.formats.source import Source

_log = logging.getLogger(__name__)

_BATCH = 1024  # rows

Cells = tuple[Any, ...]


def read_workbook(source: Source, columns: Columns) -> Iterator[Row]:
    """Every visible sheet that has the columns. The others are named in the log."""
    import openpyxl

    with _reported(source):
        book = openpyxl.load_workbook(source.seekable(), read_only=True, data_only=True)
    unread: list[NumeracyError] = []
    is_any_read = False
    with contextlib.closing(book):
        for sheet in book.worksheets:
            name = source.name
            if len(book.worksheets) > 1:
                name += f", sheet {sheet.title!r}"
            if sheet.sheet_state != "visible":
                _log.warning("%s: skipped, since it is hidden", name)
                continue
            try:
                for row in _read_sheet(_cells(sheet, source), columns, name):
                    is_any_read = True
                    yield row
            except headers.NoHeader as error:
                unread.append(error)
    if unread and not is_any_read:
        raise unread[0]
    for mismatch in unread:
        _log.warning("Skipped %s", mismatch)


def _read_sheet(rows: Iterator[Cells], columns: Columns, name: str) -> Iterator[Row]:
    head = list(itertools.islice(rows, headers.SEARCHED_ROWS))
    if all(map(headers.are_blank, head)) and all(map(headers.are_blank, rows)):
        return
    candidates = [columns.respell(tuple(map(_as_name, cells))) for cells in head]
    skipped = headers.find_header(candidates, columns, name, "row")
    names = candidates[skipped]
    named = tuple(filter(None, names))
    empty, last = 0, skipped + 1
    for number, cells in enumerate(itertools.chain(head[skipped + 1 :], rows), skipped + 2):
        if headers.are_blank(cells):
            continue
        if len(named) == 1:  # a gap in the only column is an empty text
            yield from (Row({named[0]: None}, name, gap, "row") for gap in range(last + 1, number))
        else:
            empty += number - last - 1
        last = number
        names += ("",) * (len(cells) - len(names))
        cells += (None,) * (len(names) - len(cells))
        yield Row(headers.name_cells(names, cells), name, number, "row")
    headers.report_empty_rows(empty, name)


def _cells(sheet: Any, source: Source) -> Iterator[Cells]:
    from openpyxl.utils.escape import unescape  # Excel writes a carriage return as _x000D_

    sheet.reset_dimensions()  # some programs understate a sheet's size, which would cut it short
    rows = sheet.iter_rows(values_only=True)
    while True:
        with _reported(source):
            batch = list(itertools.islice(rows, _BATCH))
        if not batch:
            return
        for cells in batch:
            yield tuple(unescape(cell) if isinstance(cell, str) else cell for cell in cells)


def _as_name(cell: Any) -> str:
    return "" if cell is None else str(cell).strip()


@contextlib.contextmanager
def _reported(source: Source) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            yield
    except Exception as error:  # those of zip files, of XML and of openpyxl
        raise NumeracyError(f"{source.name}: not a whole .xlsx file: {reason(error)}") from error
