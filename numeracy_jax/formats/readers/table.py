"""The table of input formats. A new one is a file in this folder, and a record here."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.readers import conll, delimited, excel, json, parquet, text
from numeracy_jax.formats.row import Columns, Row
from numeracy_jax.formats.source import Source


class Reader(NamedTuple):
    """An input format. `read` streams, and imports any library that it needs when it is called."""

    suffixes: tuple[str, ...]
    read: Callable[[Source, Columns], Iterator[Row]]
    # Whether a file whose name says no more than "text" is in this format. It may only peek.
    recognises: Callable[[Source, Columns], bool] | None = None


_CONLL_SUFFIXES = (".conll", ".iob", ".iob2", ".bio")

READERS = {
    "text": Reader((".txt",), text.read_lines),
    "jsonl": Reader((".jsonl", ".ndjson"), json.read_json),
    "json": Reader((".json",), json.read_json, json.begins_like_json),
    "conll": Reader(_CONLL_SUFFIXES, conll.read_conll, conll.begins_like_conll),
    "tsv": Reader((".tsv", ".tab"), delimited.read_tsv, delimited.begins_like_tsv),
    "csv": Reader((".csv",), delimited.read_csv, delimited.begins_like_csv),
    "parquet": Reader((".parquet", ".pq"), parquet.read_parquet),
    "xlsx": Reader((".xlsx", ".xlsm"), excel.read_workbook),
}
READABLE_SUFFIXES = {suffix: reader for reader in READERS.values() for suffix in reader.suffixes}
# Formats that people have. Output is never put under these names, nor data quietly skipped.
_BINARY_SUFFIXES = (
    *(".arrow", ".avro", ".db", ".doc", ".docx", ".duckdb", ".feather", ".h5", ".npy", ".npz"),
    *(".ods", ".orc", ".pdf", ".pickle", ".pkl", ".sqlite", ".xls", ".xlsb"),
    *(".7z", ".bz2", ".tar", ".tgz", ".xz", ".zip", ".zst"),
)
FOREIGN_SUFFIXES = (*_BINARY_SUFFIXES, ".conllu", ".toml", ".xml", ".yaml", ".yml")


def reader_for(source: Source, columns: Columns) -> Reader:
    """The name decides. For `.txt`, a name that we don't know or a pipe, the first lines do."""
    plain = READERS["text"]
    named = READABLE_SUFFIXES.get(source.suffix, plain)
    if named is READERS["tsv"] and conll.begins_like_conll(source, columns):  # it has no header
        return READERS["conll"]
    if named is not plain:
        return named
    if source.suffix in _BINARY_SUFFIXES:
        formats = ", ".join(READERS)
        raise NumeracyError(
            f"{source.name}: can't read {source.suffix}: save it as one of {formats}"
        )
    for reader in READERS.values():
        if reader.recognises and reader.recognises(source, columns):
            return reader
    return plain
