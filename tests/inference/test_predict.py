import itertools
import json

import numpy as np
import pandas
import polars
import pytest

from numeracy_jax import NumeracyError, find_numerals
from numeracy_jax.inference import predictor
from tests.fixtures.saved import FORMAT_1, assert_matches, expected
from tests.formats.peers import read_with_pandas

STORY = "In 1991 they sold 41 seats."
ASKED = {"question": "When?", "context": STORY}
JEM = (f"--model={FORMAT_1 / 'jem'}", "--precision=float32")


def test_one_record_gives_one_prediction_and_several_give_a_list(saved):
    model = saved("nuer")
    assert model(STORY) == model({"text": STORY}) == model(iter([STORY]))[0]
    assert list(model.stream(STORY)) == [model(STORY)]
    assert model([]) == []
    assert model(["", "no numbers"]) == [{"numerals": []}] * 2


@pytest.mark.parametrize("series", [pandas.Series, polars.Series, np.array])
def test_a_series_with_gaps_is_a_list(saved, series):
    assert saved("nuer")(series([STORY, None])) == [saved("nuer")(STORY), {"numerals": []}]
    assert saved("nuer")(series([1991, 41])) == saved("nuer")(["1991", "41"])


def test_numpys_and_pandas_values_are_plain_ones(saved):
    given = [np.float32(0.1), np.str_("5 cats"), pandas.NA, np.nan]
    assert saved("nuer")(given, np.int64(2)) == saved("nuer")(["0.1", "5 cats", "", ""], 2)
    asked = {"article": STORY, "stem": "___ seats sold", "options": [41, 1991]}
    assert saved("cloze")(asked | {"options": np.array([41, 1991])}) == saved("cloze")(asked)


def test_a_prediction_does_not_depend_on_its_neighbours(saved):
    records = [ASKED, {"question": "How many?", "context": STORY * 40}, ASKED | {"context": "7"}]
    assert_matches(saved("jem")(records), [saved("jem")(record) for record in records])


def test_an_endless_stream_is_read_only_as_far_as_needed(saved, monkeypatch):
    monkeypatch.setattr(predictor, "_CHUNK", 2)
    years = itertools.count(1980)
    stream = saved("nuer").stream(f"In {year}." for year in years)
    assert [next(stream)["numerals"][0]["value"] for _ in range(3)] == [1980, 1981, 1982]
    assert next(years) == 1984


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ("When?", "no field 'question'"),
        ({1: 2}, "no field 'question'"),
        (ASKED | {"context": " "}, "the context is empty"),
        (ASKED | {"context": None}, "field 'context' is null, not text"),
        (ASKED | {"context": b"41"}, "field 'context' is .*, not text"),
        (ASKED | {"question": "when " * 300}, "the question .* takes 303 tokens"),
    ],
)
def test_a_bad_record_is_named_after_the_predictions_before_it(saved, bad, message):
    stream = saved("jem").stream([ASKED, ASKED, bad, ASKED])
    assert [next(stream)["answer"] for _ in range(2)] == ["1991"] * 2
    with pytest.raises(NumeracyError, match=f"^input, record 3: {message}"):
        next(stream)


def test_misuse_is_refused(saved):
    class Table(list):
        columns = ("text",)

    for given, top_k in [
        ({"body": "41"}, None),
        (b"41", None),
        (Table(["text"]), None),
        (STORY, 0),
    ]:
        with pytest.raises(NumeracyError):
            saved("nuer")(given, top_k)


def test_encode_gives_a_row_for_each_window(saved):
    inputs = saved("jem").encode(ASKED | {"context": STORY * 40})
    assert len(inputs["ids"]) > 1
    np.testing.assert_array_equal(inputs["segments"], inputs["ids"] > 0)
    with pytest.raises(NumeracyError, match="no numeral"):
        saved("nuer").encode("none here")


def test_the_command_keeps_a_records_fields_and_adds_the_prediction(numeracy, tmp_path):
    file = tmp_path / "asked.csv"
    file.write_text(f"id;Question;Context;answer\n7;When?;{STORY};mine\n")
    status, output, _ = numeracy("predict", *JEM, "--top_k=2", file)
    assert status == 0
    own = {"id": "7", **ASKED, "input_answer": "mine"}
    assert_matches(json.loads(output), own | expected("jem")[1][0])


def test_the_command_stops_at_a_bad_line(numeracy, tmp_path):
    file = tmp_path / "asked.jsonl"
    file.write_text(f'{json.dumps(ASKED)}\n{{"question": "When?"}}\n{json.dumps(ASKED)}\n')
    status, output, message = numeracy("predict", *JEM, file)
    assert (status, output.count("\n"), message.count("\n")) == (1, 1, 1)
    assert "asked.jsonl, line 2: no field 'context'" in message

    numeracy("predict", *JEM, file, f"--output={tmp_path / 'answers.jsonl'}")
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.parametrize(
    ("task", "data"), [("nuer", "texts.jsonl"), ("jem", "questions.jsonl"), ("fitb", "texts.jsonl")]
)
def test_evaluating_on_the_test_split_gives_the_runs_own_metrics(saved, numeracy, task, data):
    stored = json.loads((FORMAT_1 / task / "numeracy.json").read_text())["results"]["test"]
    flags = (f"--model={FORMAT_1 / task}", "--precision=float32", "--split=test")
    printed = json.loads(numeracy("evaluate", *flags, FORMAT_1 / data)[1])
    for metrics in (printed, saved(task).evaluate(FORMAT_1 / data, "test")):
        assert_matches(
            metrics, {name: stored[name] for name in (saved(task).task.metric, "examples")}
        )


def test_python_matches_fields_in_any_letter_case(saved):
    assert saved("jem")({"Question": "When?", "CONTEXT ": STORY}) == saved("jem")(ASKED)


def test_honest_mistakes_in_python_are_explained(saved):
    with pytest.raises(NumeracyError, match="one dict, of question, context"):
        saved("jem")("When?", STORY)
    with pytest.raises(NumeracyError, match="a file or a folder, not a list"):
        saved("jem").evaluate([ASKED])
    with pytest.raises(NumeracyError, match="one string, not a list"):
        find_numerals([STORY])


@pytest.mark.parametrize("suffix", ["jsonl", "json", "csv", "tsv", "parquet"])
def test_the_command_writes_what_the_name_says(numeracy, tmp_path, suffix):
    (file := tmp_path / "in.jsonl").write_text(json.dumps(ASKED))
    out = tmp_path / f"out.{suffix}"
    assert numeracy("predict", *JEM, file, f"--output={out}")[0] == 0
    [record] = read_with_pandas(out).to_dict("records")
    assert (record["context"], record["value"]) == (STORY, 1991)


@pytest.mark.parametrize("task", ["nuer", "fitb"])
def test_a_missing_text_has_no_numerals(numeracy, tmp_path, task):
    records = [{"id": 1}, {"text": None}, {"text": STORY}]
    (file := tmp_path / "in.json").write_text(json.dumps(records))
    status, output, message = numeracy("predict", f"--model={FORMAT_1 / task}", file)
    assert [len(json.loads(line)["numerals"]) for line in output.splitlines()] == [0, 0, 2]
    assert (status, "no text, in which nothing is found: 2" in message) == (0, True)
