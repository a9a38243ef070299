"""Writes Parquet, with typed columns: spans are a list of structs."""

import tempfile
from typing import BinaryIO

from numeracy_jax.formats.writers.result import Chunks, Result, Spans


def write_parquet(chunks: Chunks, stream: BinaryIO, spans: Spans | None) -> None:
    import pyarrow.parquet as pq

    from numeracy_jax.formats.writers.arrow_tables import TableSpool

    with tempfile.TemporaryFile() as file:
        spool = TableSpool(file, spans)
        for chunk in filter(None, chunks):
            spool.add(chunk)
        schema = spool.common_schema()
        if spans and not schema.names:  # no records; readers refuse a file without columns
            schema = spool.as_table([Result({"text": ""}, {spans.key: []})]).schema
        with pq.ParquetWriter(stream, schema) as writer:
            for table in spool.tables_in(schema):
                writer.write_table(table)
