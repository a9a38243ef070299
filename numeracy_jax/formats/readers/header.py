"""Finds the header of a table or a sheet, which may lie under a title, and names cells by it."""

import logging
from collections.abc import Sequence
from typing import Any

from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.row import Columns, list_names

SEARCHED_ROWS = 50

Names = tuple[str, ...]  # of a table's columns, with "" for one that has no name


class NoHeader(NumeracyError):
    """No row names the wanted columns."""


def find_header(rows: Sequence[Names], columns: Columns, source: str, unit: str = "line") -> int:
    """The index of the first of `rows` that names the wanted columns."""
    named = [tuple(filter(None, names)) for names in rows]
    index = next((i for i in range(len(named)) if _is_header(named, i, columns)), None)
    if index is None:
        # Text holds stray separators, so the likeliest header is the first row with several cells.
        fullest = next((names for names in named if len(names) > 1), None)
        found = list_names(fullest or next(filter(None, named), ()))
        wanted = list_names(columns.required)
        others = " or ".join(map(list_names, columns.alternatives))
        hint = f" ({others} would also do)" if others else ""
        if "O" in (fullest or ()):  # the commonest tag
            hint += "; to read it as a token on each line, name it .conll"
        raise NoHeader(f"{source}: no header row has {wanted}; the columns are {found}{hint}")
    if columns.required and len(named[index]) == 1:  # a title may be the very name of a column
        below = next((i for i in range(index + 1, len(named)) if named[i]), index)
        if len(named[below]) > 1 and columns.are_in(named[below]):
            index = below
    refuse_repeats(named[index], f"{source}, {unit} {index + 1}")
    if any(named[:index]):
        message = "%s: skipped what is above the header on %s %d"
        logging.getLogger(__name__).warning(message, source, unit, index + 1)
    return index


def refuse_repeats(names: Names, where: str) -> None:
    if len(set(names)) < len(names):
        repeated = sorted({name for name in names if names.count(name) > 1})
        raise NumeracyError(f"{where}: more than one column is named {list_names(repeated)}")


def name_cells(names: Names, cells: Sequence[Any]) -> dict[str, Any]:
    """Keeps what unnamed columns hold, such as pandas' index, but not a spreadsheet's margins."""
    fields = {}
    for column, (name, cell) in enumerate(zip(names, cells, strict=False), 1):
        if name:
            fields[name] = cell
        elif not are_blank([cell]):
            name = f"column_{column}"
            while name in names:
                name += "_"
            fields[name] = cell
    return fields


def are_blank(cells: Sequence[Any]) -> bool:
    return not any(cell is not None and str(cell).strip() for cell in cells)


def report_empty_rows(count: int, source: str) -> None:
    """Output is then shorter than input, which matters to someone who joins the two."""
    if count:
        logging.getLogger(__name__).warning("%s: skipped %d empty rows", source, count)


def _is_header(named: list[Names], index: int, columns: Columns) -> bool:
    # Right under a row as full as itself, this is data that happens to hold a column's name.
    is_data = index > 0 and len(named[index - 1]) >= max(2, len(named[index]))
    return bool(named[index]) and columns.are_in(named[index]) and not is_data
