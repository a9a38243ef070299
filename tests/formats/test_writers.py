import csv
import dataclasses
import io
import json
import re

import pytest

from numeracy_jax.formats.writers.highlight import terminal_color, web_color
from numeracy_jax.formats.writers.result import Result, Spans
from numeracy_jax.formats.writers.table import WRITERS
from numeracy_jax.numerals.numeral import Numeral
from numeracy_jax.numerals.types import ALL_TYPES

TEXT = "It was -5 °C for 2 million"
NUMERALS = [Numeral("-5", 7, 9, -5, None, "°C", "SIZE", 0.75), Numeral("2", 17, 18, 2, 2_000_000)]
SPANS = Spans("numerals", "numeral", Numeral)
STREAMED = [name for name, writer in WRITERS.items() if not writer.is_binary]


def tagged(fields, text, numerals):
    added = {} if "text" in fields else {"text": text}
    return Result(fields, added | {"numerals": numerals}, text)


RECORD = tagged({"text": TEXT}, TEXT, NUMERALS)


def plain(text, **fields):
    return tagged({"text": text, **fields}, text, [])


def write(format, *records, spans=SPANS):
    stream = io.BytesIO()
    WRITERS[format].write([[], *([record] for record in records)], stream, spans)
    return stream.getvalue().decode()


def csv_rows(*records):
    return list(csv.DictReader(io.StringIO(write("csv", *records), newline="")))


@pytest.mark.parametrize("format", STREAMED)
def test_each_chunk_is_flushed_before_the_next_is_asked_for(format):
    flushed = io.BytesIO()

    def chunks():
        for word in ("first", "second"):
            yield [plain(word)]
            assert word.encode() in flushed.getvalue()

    stream = io.BufferedWriter(flushed)
    WRITERS[format].write(chunks(), stream, SPANS)
    assert not stream.closed


@pytest.mark.parametrize("format", STREAMED)
def test_half_a_surrogate_pair_is_written_as_an_escape(format):
    assert "\\ud83d" in write(format, plain("\ud83d", other=["\ud83d"]))


def test_no_records():
    assert write("jsonl") == write("color") == ""
    assert json.loads(write("json")) == []
    assert write("csv").startswith("record,text,numeral,")
    assert write("html").endswith("</html>\n")


def test_jsonl_has_the_fields_then_text_then_numerals():
    fields = {"z": 10**30, "title": TEXT, "a": float("nan")}
    assert write("jsonl", tagged(fields, TEXT, NUMERALS[:1])) == (
        f'{{"z":{10**30},"title":"{TEXT}","a":null,"text":"{TEXT}","numerals":[{{"text":"-5",'
        '"start":7,"end":9,"value":-5,"scaled":null,"unit":"°C","type":"SIZE","score":0.75}]}\n'
    )
    assert list(fields) == ["z", "title", "a"]


def test_jsonl_keeps_a_field_called_numerals():
    line = write("jsonl", plain("a", numerals=1, input_numerals=2))
    assert list(json.loads(line).items()) == [
        ("text", "a"),
        ("input_input_numerals", 1),
        ("input_numerals", 2),
        ("numerals", []),
    ]


def test_csv_has_a_row_for_each_numeral_and_for_each_record_without_one():
    assert write("csv", RECORD, plain("none")).splitlines() == [
        "record,text,numeral,start,end,value,scaled,unit,type,score,other_fields",
        f"1,{TEXT},-5,7,9,-5,,°C,SIZE,0.75,",
        f"1,{TEXT},2,17,18,2,2000000,,,,",
        "2,none,,,,,,,,,",
    ]


def test_json_is_one_array_of_the_same_records():
    records = (RECORD, plain("none"))
    lines = write("jsonl", *records).splitlines()
    assert json.loads(write("json", *records)) == list(map(json.loads, lines))


def test_tsv_has_the_cells_of_csv():
    records = (RECORD, plain('"a"\tb\nc'))
    tabbed = csv.DictReader(io.StringIO(write("tsv", *records), newline=""), delimiter="\t")
    assert list(tabbed) == csv_rows(*records)


def test_a_table_without_spans_has_a_row_for_each_record():
    result = Result({"answer": "mine"}, {"answer": "7", "probabilities": [0.5]})
    assert write("csv", result, spans=None).splitlines() == [
        "input_answer,answer,probabilities,other_fields",
        "mine,7,[0.5],",
    ]


def test_spans_may_be_of_any_record_type():
    @dataclasses.dataclass
    class Range:
        text: str
        start: int
        end: int
        high: float | None
        type: str | None = None

    spans = Spans("ranges", "range", Range)
    result = Result({"text": "3-5 m"}, {"ranges": [Range("3-5", 0, 3, 5)]}, "3-5 m")
    assert write("csv", result, spans=spans).splitlines() == [
        "record,text,range,start,end,high,type,other_fields",
        "1,3-5 m,3-5,0,3,5,,",
    ]
    page = write("html", result, spans=spans)
    assert '<p dir="auto"><mark title="high 5">3-5</mark> m</p>' in page
    assert "Records: 1 · Ranges: 1" in page


def test_csv_loses_no_field():
    first, second = csv_rows(plain("a\rb", type="news", tags=["x"]), plain("c", late=True))
    assert (first["text"], first["input_type"], first["tags"]) == ("a\rb", "news", '["x"]')
    assert (second["input_type"], second["other_fields"]) == ("", '{"late":true}')


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " \r=1", "＝1"])
def test_csv_cells_cannot_become_formulas(cell):
    numeral = Numeral(cell, 0, len(cell), None, unit=cell)
    [row] = csv_rows(tagged({cell: cell}, cell, [numeral]))
    assert row[f"'{cell}"] == row["text"] == row["numeral"] == row["unit"] == f"'{cell}"


def test_csv_writes_a_long_text_once():
    text = "5 " * 2000
    numerals = [Numeral("5", start, start + 1, 5) for start in (0, 2)]
    rows = csv_rows(tagged({"id": 7}, text, numerals))
    assert [(row["id"], row["text"]) for row in rows] == [("7", text), ("7", "")]


def test_color_labels_the_typed_numerals():
    output = write("color", RECORD)
    assert f"48;5;{terminal_color('SIZE')}m-5" in output
    assert re.sub(r"\x1b\[[\d;]*m", "", output) == "It was -5[SIZE] °C for 2 million\n"


def test_color_spells_out_control_characters():
    output = write("color", plain("\x1b[2J\x9b\x07\r\n\u202e\té"))
    assert output == "\\x1b[2J\\x9b\\x07\\r\\n\\u202e\té\n"


def test_each_type_has_its_own_color():
    assert len(set(map(terminal_color, ALL_TYPES))) == len(ALL_TYPES)
    assert len(set(map(web_color, ALL_TYPES))) == len(ALL_TYPES)


def test_html_marks_numerals_and_counts_them_in_a_legend():
    page = write("html", RECORD, RECORD)
    assert 'was <mark data-type="SIZE" title="value -5, unit °C, score 0.75">-5</mark> °C' in page
    assert re.findall("<li><mark.*>(.+)</mark>", page) == ["SIZE 2", "no type 2"]
    assert not re.search(r"<script|<link|src=|href=|url\(", page)


def test_html_escapes_everything():
    markup = '"><b>&'
    numeral = Numeral(markup, 6, 12, None, unit=markup, type=markup)
    page = write("html", tagged({}, markup * 3, [numeral]))
    assert "<b>" not in page
    assert "&#34;&gt;&lt;b&gt;&amp;<mark" in page
