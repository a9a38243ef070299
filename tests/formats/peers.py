"""Reads our output with another library, by its name alone."""

import functools

import pandas

_READERS = {
    ".jsonl": functools.partial(pandas.read_json, lines=True),
    ".json": pandas.read_json,
    ".csv": pandas.read_csv,
    ".tsv": pandas.read_table,
    ".parquet": pandas.read_parquet,
}


def read_with_pandas(path):
    return _READERS[path.suffix](path)
