"""Reads plain text, a record a line."""

import itertools
from collections.abc import Iterator

from numeracy_jax.formats.row import Columns, Row
from numeracy_jax.formats.source import Source


def read_lines(source: Source, columns: Columns) -> Iterator[Row]:
    """Blank lines are records, so that output lines up with input, except at the file's end."""
    numbers, field = itertools.count(1), columns.bare
    held: list[str] = []
    for line in source.lines():
        held.append(line.rstrip("\r\n"))
        if not line.isspace():
            for text in held:
                yield Row({field: text}, source.name, next(numbers))
            held.clear()
