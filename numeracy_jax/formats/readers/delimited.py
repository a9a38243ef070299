"""Reads CSV and TSV as people and spreadsheets save them."""

import csv
import itertools
import logging
import re
from collections.abc import Iterator
from typing import NamedTuple

from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.row import Row, find_field, list_names, respell

_SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\s]*', re.IGNORECASE)  # Excel's convention
_HEADER_SEARCH_LINES = 50


class _Header(NamedTuple):
    names: tuple[str, ...]
    separator: str
    padded: bool  # a space follows each separator

    @property
    def named(self) -> tuple[str, ...]:
        return tuple(filter(None, self.names))


def read_table(
    lines: Iterator[str], source: str, required: tuple[str, ...], usual_separator: str
) -> Iterator[Row]:
    csv.field_size_limit(2**31 - 1)  # the default refuses a cell over 128 KB
    head = list(itertools.islice(lines, _HEADER_SEARCH_LINES))
    if len(head) < _HEADER_SEARCH_LINES and _is_blank(head):
        return
    skipped, header = _find_header(head, source, required, usual_separator)
    names = header.names
    records = _split(itertools.chain(head[skipped:], lines), header, source, skipped + 1)
    next(records, None)
    for number, cells in records:
        if _is_blank(cells):
            continue
        if "" not in names and len(cells) == len(names):
            yield Row(dict(zip(names, cells, strict=True)), source, number)
        elif len(cells) >= _width(names) and _is_blank(cells[len(names) :]):
            yield Row(_name_cells(names, cells), source, number)
        else:
            raise Row({}, source, number).error(
                f"the header has {_width(names)} cells and this row {len(cells)}; "
                f"a cell that holds {header.separator!r} or a line break needs double quotes"
            )


def _split(
    lines: Iterator[str], header: _Header, source: str, number: int
) -> Iterator[tuple[int, list[str]]]:
    """Each record's first line number and its cells."""
    for line in lines:
        if len(header.names) == 1 and not line.startswith('"'):
            # One column shows no separator, so a comma in it is part of the text.
            yield number, [line.rstrip("\r\n")]
            number += 1
            continue
        reader = csv.reader(
            itertools.chain([line], lines),
            delimiter=header.separator,
            skipinitialspace=header.padded,
            strict=True,
        )
        try:
            yield number, next(reader)
        except csv.Error as error:
            if header.separator != "\t" or reader.line_num > 1 or "end of data" in str(error):
                raise Row({}, source, number).error(
                    'a quoted cell is not closed properly; write a quote inside one as ""'
                ) from error
            # Many programs write TSV with no quoting, so a cell may just begin with a quotation.
            yield number, line.rstrip("\r\n").split("\t")
        number += reader.line_num


def _name_cells(names: tuple[str, ...], cells: list[str]) -> dict[str, str]:
    """Keeps what unnamed columns hold, such as pandas' index, but not a spreadsheet's margins."""
    fields = {}
    for column, (name, cell) in enumerate(zip(names, cells, strict=False), 1):
        if name:
            fields[name] = cell
        elif cell.strip():
            name = f"column_{column}"
            while name in names:
                name += "_"
            fields[name] = cell
    return fields


def _find_header(
    head: list[str], source: str, required: tuple[str, ...], usual_separator: str
) -> tuple[int, _Header]:
    """The first row that names the required columns, and the number of lines above it."""
    candidates = _candidates(head, usual_separator + _SEPARATORS, required)
    above: list[tuple[str, ...]] = []
    for index, header in candidates:  # noqa: B007
        # Right under a row as full as itself, this is data that happens to hold a column's name.
        is_data = bool(above) and len(above[-1]) >= max(2, len(header.named))
        if header.named and _has_all(header.named, required) and not is_data:
            break
        above.append(header.named)
    else:
        # Text holds stray separators, so the likeliest header is the first row with several cells.
        found = next((names for names in above if len(names) > 1), next(filter(None, above), ()))
        message = f"no header row has {list_names(required)}; the columns are {list_names(found)}"
        raise NumeracyError(f"{source}: {message}")
    if required and len(header.named) == 1:  # a title may be the very name of a column
        below_index, below = next((c for c in candidates if c[1].named), (index, header))
        if len(below.named) > 1 and _has_all(below.named, required):
            above.append(header.named)
            index, header = below_index, below
    if repeated := {name for name in header.named if header.named.count(name) > 1}:
        message = f"more than one column is named {list_names(sorted(repeated))}"
        raise Row({}, source, index + 1).error(message)
    if any(above):
        message = "%s: skipped what is above the header on line %d"
        logging.getLogger(__name__).warning(message, source, index + 1)
    return index, header


def _candidates(
    head: list[str], separators: str, required: tuple[str, ...]
) -> Iterator[tuple[int, _Header]]:
    """Each of the first lines, read as a header with the separator that suits it best."""
    for index, line in enumerate(head):
        if index == 0 and (declared := _SEPARATOR_LINE.fullmatch(line)):
            separators = declared[1]
            continue
        readings = [_read_header(head[index:], separator, required) for separator in separators]
        yield index, max(readings, key=lambda h: (_has_all(h.names, required), len(h.names)))


def _read_header(lines: list[str], separator: str, required: tuple[str, ...]) -> _Header:
    plain = next(csv.reader(lines, delimiter=separator))
    padded = len(plain) > 1 and all(cell.startswith(" ") for cell in plain[1:])
    cells = next(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    return _Header(respell(tuple(cell.strip() for cell in cells), required), separator, padded)


def _has_all(names: tuple[str, ...], required: tuple[str, ...]) -> bool:
    return all(find_field(field, names) is not None for field in required)


def _width(names: tuple[str, ...]) -> int:
    return max(column for column, name in enumerate(names, 1) if name)


def _is_blank(cells: list[str]) -> bool:
    return not any(map(str.strip, cells))
