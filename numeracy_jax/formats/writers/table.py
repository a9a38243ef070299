"""The table of output formats. A new one is a file in this folder, and a record here."""

from collections.abc import Callable
from typing import BinaryIO, NamedTuple

from numeracy_jax.formats.writers import color, delimited, html, json, parquet
from numeracy_jax.formats.writers.result import Chunks, Spans


class Writer(NamedTuple):
    """An output format.

    `write` holds one chunk at a time, and flushes it if the format can be read in part. It leaves
    the stream open, and imports any library that it needs when it is called. A user's text
    may hold half a surrogate pair, which it must escape or replace rather than fail on.
    """

    suffixes: tuple[str, ...]
    write: Callable[[Chunks, BinaryIO, Spans | None], None]
    needs_spans: bool = False
    is_binary: bool = False  # so not for a terminal


WRITERS = {
    "jsonl": Writer((".jsonl", ".ndjson"), json.write_lines),
    "json": Writer((".json",), json.write_array),
    "csv": Writer((".csv",), delimited.write_csv),
    "tsv": Writer((".tsv", ".tab"), delimited.write_tsv),
    "parquet": Writer((".parquet", ".pq"), parquet.write_parquet, is_binary=True),
    "color": Writer((), color.write_color, needs_spans=True),
    "html": Writer((".html", ".htm"), html.write_html, needs_spans=True),
}
