"""Makes an Arrow column from Python values, without changing any of them."""

import dataclasses
import typing
from typing import Any

import pyarrow as pa

from numeracy_jax.formats.jsonl import to_text
from numeracy_jax.formats.row import is_null, mend_surrogates

MISFITS = (pa.ArrowException, OverflowError, TypeError, ValueError)  # a value isn't of the type

# In this order, so that a field that may be an int or a float is a double.
_SPAN_TYPES = {str: pa.string(), float: pa.float64(), int: pa.int64(), bool: pa.bool_()}
_MOST_MEMBERS = 1000  # past this, a JSON object's keys are data, and would each become a column


def of_spans(lists: list[list[Any]], record_type: type) -> pa.Array:
    """A list of structs, typed by the record's annotations and so the same in every file."""
    hints = typing.get_type_hints(record_type)
    spans = [span for found in lists for span in found]
    members = {}
    for field in dataclasses.fields(record_type):
        allowed = typing.get_args(hints[field.name]) or (hints[field.name],)
        kind = next(kind for kind in _SPAN_TYPES if kind in allowed)
        values = [getattr(span, field.name) for span in spans]
        if kind is float:
            values = [None if value is None else _as_float(value) for value in values]
        members[field.name] = pa.array(values, _SPAN_TYPES[kind])
    offsets = [0]
    for found in lists:
        offsets.append(offsets[-1] + len(found))
    structs = pa.StructArray.from_arrays(list(members.values()), list(members))
    return pa.ListArray.from_arrays(offsets, structs)


def declared(values: list[Any], kind: pa.DataType) -> pa.Array:
    try:
        return pa.array(values, kind)
    except MISFITS:  # such as nanoseconds, which the reader gives as text
        return pa.array(values).cast(kind)


def inferred(values: list[Any]) -> pa.Array | None:
    """None if no one type holds all the values."""
    values = [None if is_null(value) else value for value in values]
    kinds = set(map(type, values)) - {type(None)}
    if len(kinds) > 1 and kinds != {int, float}:  # Arrow would take true for 1.0
        return None
    if kinds == {str}:
        return as_text(values)
    try:
        if kinds & {dict, list} and _count_members(pa.infer_type(values)) > _MOST_MEMBERS:
            return None
        return pa.array(values)
    except MISFITS:
        return None


def as_text(values: list[Any]) -> pa.Array:
    texts = map(to_text, values)
    return pa.array([text and mend_surrogates(text) for text in texts], pa.string())


def conformed(table: pa.Table, field: pa.Field) -> pa.Array | pa.ChunkedArray:
    """The table's column of that name, in the field's type."""
    if field.name not in table.column_names:
        return pa.nulls(len(table), field.type)
    column = table[field.name]
    if column.type == field.type:
        return column
    values = column.to_pylist()
    return as_text(values) if field.type == pa.string() else pa.array(values, field.type)


def fits_parquet(kind: pa.DataType) -> bool:
    if pa.types.is_struct(kind) and not 0 < kind.num_fields <= _MOST_MEMBERS:
        return False
    return all(fits_parquet(kind.field(index).type) for index in range(kind.num_fields))


def with_long_integers_as_floats(value: Any) -> Any:
    """For our own numbers, whose exact digits are in the text beside them."""
    if isinstance(value, list | tuple):
        return [with_long_integers_as_floats(item) for item in value]
    if isinstance(value, dict):
        return {key: with_long_integers_as_floats(item) for key, item in value.items()}
    return _as_float(value) if type(value) is int and abs(value) > 2**53 else value


def _as_float(number: int | float) -> float | None:
    try:
        return float(number)
    except OverflowError:
        return None


def _count_members(kind: pa.DataType) -> int:
    return sum(1 + _count_members(kind.field(index).type) for index in range(kind.num_fields))
