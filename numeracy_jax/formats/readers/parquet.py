"""Reads Parquet a batch at a time. Rows carry the schema, so that output can keep the types."""

import itertools
from collections.abc import Iterator
from typing import Any

from numeracy_jax.errors import NumeracyError, reason
from numeracy_jax.formats.readers.header import refuse_repeats
from numeracy_jax.formats.row import Columns, Row
from numeracy_jax.formats.source import Source

_BATCH = 512  # rows, each of which may be a whole document


def read_parquet(source: Source, columns: Columns) -> Iterator[Row]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        # Without a buffer of its own it reads a row group whole, which may be the whole file.
        file = pq.ParquetFile(source.seekable(), buffer_size=1 << 20, pre_buffer=False)
        declared = file.schema_arrow
        names = columns.respell(tuple(declared.names))
        refuse_repeats(names, source.name)
        schema = pa.schema(map(pa.Field.with_name, declared, names), declared.metadata)
        numbers = itertools.count(1)
        for batch in file.iter_batches(_BATCH, use_threads=False):
            for values in zip(*map(_python_values, batch.columns), strict=True):
                fields = dict(zip(names, values, strict=True))
                yield Row(fields, source.name, next(numbers), "row", schema)
    except NumeracyError:
        raise
    except (pa.ArrowException, ValueError, OverflowError) as error:
        raise NumeracyError(f"{source.name}: can't read it as Parquet: {reason(error)}") from error


def _python_values(column: Any) -> list[Any]:
    import pyarrow as pa

    if pa.types.is_timestamp(column.type) and column.type.unit == "ns":
        try:
            column = column.cast(pa.timestamp("us", column.type.tz))
        except pa.ArrowInvalid:  # a datetime has no room for nanoseconds
            column = column.cast(pa.string())
    return column.to_pylist()
