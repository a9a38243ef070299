"""Splits the lines of a CSV or TSV into cells, and tells quoting from a quotation."""

import collections
import csv
import logging
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from numeracy_jax.errors import NumeracyError

_ROWS_IN_A_CELL = 50  # so many whole rows in a run are no cell's text


class Dialect(NamedTuple):
    separator: str
    padded: bool = False  # a space follows each separator


def split_record(lines: Iterable[str], dialect: Dialect, strict: bool = True) -> list[str]:
    """The cells of the first record. It takes no more of `lines` than that."""
    reader = csv.reader(
        lines, delimiter=dialect.separator, skipinitialspace=dialect.padded, strict=strict
    )
    limit = csv.field_size_limit(2**31 - 1)  # the default refuses a cell over 128 KB
    try:
        return next(reader)
    finally:
        csv.field_size_limit(limit)


class Splitter:
    """Splits a table of `width` columns.

    Spreadsheets quote a TSV's cells as they do a CSV's. Many programs don't, so a cell may just
    begin with a quotation mark, and a later one end with the 12" of a screen. Lines that are each
    a whole row are therefore rows, unless the file has shown that it quotes.
    """

    def __init__(self, lines: Iterator[str], dialect: Dialect, width: int, source: str):
        self._lines, self._dialect, self._width, self._source = lines, dialect, width, source
        self._put_back: collections.deque[str] = collections.deque()
        self._may_be_unquoted = dialect.separator == "\t"
        self._has_warned = False

    def records(self, first_number: int) -> Iterator[tuple[int, list[str]]]:
        """Each record's first line number, and its cells. An empty row has none."""
        number = first_number
        while line := self._next_line():
            taken = [line]
            if self._width == 1 and not line.startswith('"'):
                # One column shows no separator, so a comma in it is part of the text.
                cells = [line.rstrip("\r\n")]
            elif '"' in line or self._dialect.padded:
                cells = self._split_quoted(taken, f"{self._source}, line {number}")
            else:
                cells = self._split_plainly(line)
            is_empty_text = self._width == 1 and line.startswith('"')  # as pandas writes one
            yield number, cells if is_empty_text or any(map(str.strip, cells)) else []
            number += len(taken)

    def _split_quoted(self, taken: list[str], where: str) -> list[str]:
        """The record that begins with the line in `taken`, which gains its other lines."""
        try:
            cells = split_record(self._feed(taken), self._dialect)
        except csv.Error as error:
            if self._dialect.separator == "\t" and self._is_whole_row(taken[0]):
                return self._first_line_alone(taken)
            raise NumeracyError(
                f'{where}: a quoted cell is not closed properly; write a quote inside one as ""'
            ) from error
        if not self._may_be_unquoted:
            return cells
        doubles_quotes = any('"' in cell and '""' not in cell for cell in cells) and any(
            '""' in line for line in taken
        )
        if doubles_quotes or len(taken) == 1:
            self._may_be_unquoted = not doubles_quotes
            return cells
        if not all(self._is_whole_row(line) or not line.strip() for line in taken):
            self._may_be_unquoted = False
            return cells
        if self._width == 1:
            raise NumeracyError(
                f"{where}: the quote that opens here may join {len(taken)} lines, or be part of the"
                " text; give --input_format=csv if it joins them, or else --input_format=text"
            )
        if not self._has_warned:
            message = "%s: the quote that opens here is read as text, since whole rows follow it"
            logging.getLogger(__name__).warning(message, where)
            self._has_warned = True
        return self._first_line_alone(taken)

    def _feed(self, taken: list[str]) -> Iterator[str]:
        yield taken[0]
        while line := self._next_line():
            taken.append(line)
            is_due = self._may_be_unquoted and self._width > 1 and len(taken) == _ROWS_IN_A_CELL
            if is_due and all(map(self._is_whole_row, taken)):
                return
            yield line

    def _first_line_alone(self, taken: list[str]) -> list[str]:
        self._put_back.extendleft(reversed(taken[1:]))
        del taken[1:]
        return self._split_plainly(taken[0])

    def _is_whole_row(self, line: str) -> bool:
        return line.count(self._dialect.separator) == self._width - 1

    def _split_plainly(self, line: str) -> list[str]:
        return line.rstrip("\r\n").split(self._dialect.separator)

    def _next_line(self) -> str:
        return self._put_back.popleft() if self._put_back else next(self._lines, "")
