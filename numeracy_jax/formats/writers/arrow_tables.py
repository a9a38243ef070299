"""Turns chunks of results into Arrow tables that share one schema."""

import logging
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

import pyarrow as pa

from numeracy_jax.formats.writers import arrow_columns as columns
from numeracy_jax.formats.writers.result import Result, Spans, rename_clashes


class TableSpool:
    """Keeps each chunk in `file` until the types of all of them are known.

    JSON records and a sheet's cells show their types only as they come: a column may be null
    for a million rows, or turn from integers to fractions.
    """

    def __init__(self, file: BinaryIO, spans: Spans | None):
        self._file, self._spans = file, spans
        self._count = 0
        self._types: dict[str, dict[pa.DataType, None]] = {}  # those that each column has had
        self._mixed: set[str] = set()  # columns whose values have no type in common
        self._pandas_notes: set[bytes | None] = set()

    def add(self, chunk: Sequence[Result]) -> None:
        table = self.as_table(chunk)
        with pa.ipc.new_stream(self._file, table.schema) as writer:
            writer.write_table(table)
        self._count += 1
        for field in table.schema:
            self._types.setdefault(field.name, {})[field.type] = None
        self._pandas_notes.add((table.schema.metadata or {}).get(b"pandas"))

    def as_table(self, chunk: Sequence[Result]) -> pa.Table:
        """The results of a chunk come from one file, and so have one schema."""
        records = [result.merged() for result in chunk]
        added = {name for result in chunk for name in result.added}
        schema = chunk[0].schema or pa.schema([])
        renamed = rename_clashes(schema.names, chunk[0].added)
        declared = dict(zip(renamed, schema.types, strict=True))
        arrays = {}
        for name in dict.fromkeys(name for record in records for name in record):
            values: list[Any] = [record.get(name) for record in records]
            if self._spans and name == self._spans.key:
                array = columns.of_spans(values, self._spans.record_type)
            elif name in added:
                array = columns.inferred(columns.with_long_integers_as_floats(values))
            elif name in declared:
                array = columns.declared(values, declared[name])
            else:
                array = columns.inferred(values)
            if array is None:
                self._mixed.add(name)
                array = columns.as_text(values)
            arrays[name] = array
        # pandas keeps its index and its nullable types here.
        notes = (schema.metadata or {}).get(b"pandas") if renamed == schema.names else None
        return pa.table(arrays, metadata={"pandas": notes} if notes else None)

    def common_schema(self) -> pa.Schema:
        fields = []
        for name, types in self._types.items():
            common = None if name in self._mixed else self._common_type(name, list(types))
            if common is None:
                message = "The values of %r have no Parquet type in common, so it holds text."
                logging.getLogger(__name__).warning(message, name)
                common = pa.string()
            fields.append(pa.field(name, common))
        notes = next(iter(self._pandas_notes)) if len(self._pandas_notes) == 1 else None
        return pa.schema(fields, {"pandas": notes} if notes else None)

    def tables_in(self, schema: pa.Schema) -> Iterator[pa.Table]:
        for table in self._tables():
            arrays = [columns.conformed(table, field) for field in schema]
            yield pa.Table.from_arrays(arrays, schema=schema)

    def _common_type(self, name: str, types: list[pa.DataType]) -> pa.DataType | None:
        common = types[0]
        try:
            if len(types) > 1:
                schemas = [pa.schema({name: each}) for each in types]
                common = pa.unify_schemas(schemas, promote_options="permissive").types[0]
            if not columns.fits_parquet(common):
                return None
            if len(types) > 1:  # a long integer doesn't survive among floats
                for table in self._tables():
                    columns.conformed(table, pa.field(name, common))
        except columns.MISFITS:
            return None
        return common

    def _tables(self) -> Iterator[pa.Table]:
        self._file.seek(0)
        for _ in range(self._count):
            yield pa.ipc.open_stream(self._file).read_all()
