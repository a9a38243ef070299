"""What the Python calls take, and the command."""

import csv
import json

import numpy as np
import pandas
import polars
import pytest

import numeracy_jax
from numeracy_jax.commands import annotate, extract, tag

CALLS = [numeracy_jax.tag, numeracy_jax.extract]


def values(found):
    return [[span.value for span in spans] for spans in found]


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("column", [list, pandas.Series, polars.Series, np.array])
def test_a_column_may_have_gaps(call, column):
    assert values(call(column(["won 5 cups", None, ""]))) == [[5], [], []]


@pytest.mark.parametrize("call", CALLS)
def test_numbers_are_read_as_their_digits(call):
    cells = [np.int64(7), np.float32(0.1), float("nan"), pandas.NA, 12]
    assert values(call(cells)) == [[7], [0.1], [], [], [12]]
    assert values(map(call, cells)) == [[7], [0.1], [], [], [12]]


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize(
    "given", [{"text": "won 5"}, b"won 5", [["won 5"]], pandas.DataFrame({"a": ["won 5"]})]
)
def test_what_is_not_text_is_refused(call, given):
    with pytest.raises(numeracy_jax.NumeracyError):
        call(given)


def test_a_table_has_a_row_for_each_quantity_and_a_page_marks_it_whole(tmp_path):
    (source := tmp_path / "in.txt").write_text("It costs $3-5 million and weighs 2 kg.\n")
    extract.run([str(source), f"--output={tmp_path / 'out.csv'}"])
    rows = csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [(row["quantity"], row["high"], row["unit"]) for row in rows] == [
        ("$3-5 million", "5000000", "USD"),
        ("2 kg", "", "kilogram"),
    ]
    extract.run([str(source), f"--output={tmp_path / 'out.html'}"])
    assert ">$3-5 million<" in (tmp_path / "out.html").read_text()


@pytest.mark.parametrize(("command", "key"), [(tag, "numerals"), (extract, "quantities")])
def test_workers_keep_the_order_and_the_records_before_a_bad_one(
    command, key, tmp_path, capfd, monkeypatch
):
    monkeypatch.setattr(annotate, "_CHUNK", 7)
    monkeypatch.setattr(annotate, "_WORTH_WORKERS", 0)
    numbers = [*range(60), 10**30]
    lines = [json.dumps({"text": f"We sold {n} hats."}) for n in numbers]
    (source := tmp_path / "in.jsonl").write_text("\n".join([*lines, "{broken"]))
    with pytest.raises(numeracy_jax.NumeracyError, match="line 62"):
        command.run([str(source), "--workers=2"])
    records = map(json.loads, capfd.readouterr().out.splitlines())
    assert [record[key][0]["value"] for record in records] == numbers
