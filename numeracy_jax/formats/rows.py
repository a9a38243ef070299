"""Streams the records of a user's file, whatever its format. Every command reads through here."""

import logging
import os
from collections.abc import Iterator, Sequence

from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.readers.table import READERS, reader_for
from numeracy_jax.formats.row import Columns, Row
from numeracy_jax.formats.source import open_source

__all__ = ["Row", "read_rows"]


def read_rows(
    path: str | os.PathLike[str],
    required: Sequence[str] = ("text",),
    format: str | None = None,
    *,
    encoding: str | None = None,
    alternatives: tuple[tuple[str, ...], ...] = (),
) -> Iterator[Row]:
    """The records of a file, or of standard input for "-", in order.

    `required` names the fields that the caller wants. They locate a table's header, and match
    names in another case or with stray spaces. A bare line or string goes in the first of them.
    `alternatives` are other sets of fields that the caller can use as well.
    `format` is one of READERS; by default the extension decides, or else the first lines.
    `encoding` is that of text without a byte-order mark, if it isn't UTF-8.
    """
    if format is not None and format not in READERS:
        raise NumeracyError(f"unknown format {format!r}: choose from {', '.join(READERS)}")
    columns = Columns(tuple(required), alternatives)
    with open_source(os.fspath(path), encoding) as source:
        reader = READERS[format] if format else reader_for(source, columns)
        rows = reader.read(source, columns)
        first = next(rows, None)
        if first is None:
            logging.getLogger(__name__).warning("%s holds no records", source.name)
            return
        yield first
        yield from rows
