import datetime
import decimal
import gzip
import json

import duckdb
import pandas
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from numeracy_jax.formats.output import Output
from numeracy_jax.formats.rows import read_rows
from numeracy_jax.formats.writers.result import Result, Spans
from numeracy_jax.numerals.numeral import Numeral
from numeracy_jax.numerals.scanner import find_numerals

SPANS = Spans("numerals", "numeral", Numeral)
TYPED = pa.table(
    {
        "text": pa.array(["Won 5 of 12345678901234567890123", None], pa.large_string()),
        "id": pa.array([2**63 + 1, None], pa.uint64()),
        "share": pa.array([0.5, None], pa.float32()),
        "price": pa.array([decimal.Decimal("1.10"), None], pa.decimal128(9, 2)),
        "day": [datetime.date(2024, 3, 4), None],
        "at": pa.array([10**18, None], pa.timestamp("ns", "Europe/Paris")),
        "tick": pa.array([10**18 + 1, None], pa.timestamp("ns", "UTC")),
        "took": pa.array([1500, None], pa.duration("ms")),
        "kind": pa.array(["a", "a"]).dictionary_encode(),
        "raw": [b"\xff", None],
        "nested": [{"tags": ["x"]}, None],
        "counts": pa.array([[("a", 1)], None], pa.map_(pa.string(), pa.int8())),
        "never": pa.array([None, None], pa.int16()),
    }
)


def tagged(row):
    text = row.text_or_empty("text")
    return Result(row.fields, {"numerals": find_numerals(text)}, text, row.schema)


@pytest.fixture
def convert(tmp_path):
    """Scans a file and writes it again, with each record in a chunk of its own."""

    def write(source, format="parquet"):
        out = tmp_path / f"out.{format}"
        Output(str(out), format, SPANS).write([tagged(row)] for row in read_rows(source))
        return out

    return write


@pytest.fixture
def typed(tmp_path):
    pq.write_table(TYPED, tmp_path / "in.parquet")
    return tmp_path / "in.parquet"


def test_columns_keep_their_types_and_values(convert, typed):
    written = pq.read_table(convert(typed)).drop_columns("numerals")
    assert written.combine_chunks().equals(pq.read_table(typed))


def test_pandas_polars_and_duckdb_read_the_nested_column(convert, typed):
    out = convert(typed)
    values = [5.0, 12345678901234567890123.0]
    assert [each["value"] for each in pandas.read_parquet(out)["numerals"][0]] == values
    assert [each["value"] for each in polars.read_parquet(out)["numerals"][0]] == values
    query = f"select n.value, typeof(n.unit) from (select unnest(numerals) n from '{out}')"
    assert duckdb.sql(query).fetchall() == [(value, "VARCHAR") for value in values]


def test_typed_values_in_json(convert, typed):
    first = json.loads(convert(typed, "json").read_text())[0]
    assert (first["id"], first["price"], first["day"]) == (2**63 + 1, 1.1, "2024-03-04")
    assert first["at"] == "2001-09-09T03:46:40+02:00"


def test_pandas_gets_its_index_and_nullable_types_back(convert, tmp_path):
    frame = pandas.DataFrame(
        {"text": ["5", "6"], "n": pandas.array([1, None], "Int32")}, ["a", "b"]
    )
    frame.to_parquet(tmp_path / "in.parquet")
    back = pandas.read_parquet(convert(tmp_path / "in.parquet"))
    pandas.testing.assert_frame_equal(back.drop(columns="numerals"), frame)


@pytest.mark.parametrize("in_one_chunk", [False, True])
@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([None, "late"], [None, "late"]),
        ([float("nan"), "a"], [None, "a"]),
        ([1, 2.5], [1.0, 2.5]),
        ([[], [{"a": 1}], [{"b": "x"}]], [[], [{"a": 1, "b": None}], [{"a": None, "b": "x"}]]),
        ([7, "9/11"], ["7", "9/11"]),
        ([0.5, True], ["0.5", "true"]),
        ([2**60 + 1, 0.5], [str(2**60 + 1), "0.5"]),
        ([1, 10**30], ["1", str(10**30)]),
        ([{}, {}], ["{}", "{}"]),
        (["\ud83d", "a"], ["\ufffd", "a"]),
    ],
)
def test_a_columns_type_may_show_late(tmp_path, values, expected, in_one_chunk):
    results = [Result({"id": 0}, {}), *(Result({"x": value}, {}) for value in values)]
    out = tmp_path / "out.parquet"
    Output(str(out), "parquet", None).write([results] if in_one_chunk else ([r] for r in results))
    assert pq.read_table(out)["x"].to_pylist() == [None, *expected]


def test_no_records_still_give_the_columns(convert, tmp_path):
    (tmp_path / "in.txt").touch()
    assert list(polars.read_parquet(convert(tmp_path / "in.txt")).schema) == ["text", "numerals"]


def test_a_packed_file_and_another_letter_case(tmp_path):
    polars.DataFrame({"TEXT": ["Won 5"]}).write_parquet(plain := tmp_path / "a.parquet")
    (packed := tmp_path / "a.parquet.gz").write_bytes(gzip.compress(plain.read_bytes()))
    assert [row.fields for row in read_rows(packed)] == [{"text": "Won 5"}]
