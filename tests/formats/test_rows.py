import csv
import gzip
import io
import json
import sys
import tracemalloc
import zipfile

import pandas
import pytest

from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.rows import read_rows

TEXTS = ["Café sold 1,200 cakes", 'Smith, 54, said "no"; twice']
RECORDS = [{"id": str(number), "text": text} for number, text in enumerate(TEXTS, 1)]
JSONL = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
CSV = 'id,text\n1,"Café sold 1,200 cakes"\n2,"Smith, 54, said ""no""; twice"\n'
TSV = f"id\ttext\n1\t{TEXTS[0]}\n2\t{TEXTS[1]}\n"
CLEAN = {
    "a.txt": "\n".join(TEXTS) + "\n",
    "a.jsonl": JSONL,
    "a.json": json.dumps(RECORDS, indent=2) + "\n",
    "a.csv": CSV,
    "a.tsv": TSV,
}
SAVED = {
    "clean": lambda text: text,
    "bom": lambda text: "\ufeff" + text,
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16, big end first": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no last line end": lambda text: text.rstrip("\n"),
    "blank lines at the end": lambda text: text + "\n  \n\n",
}


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, content, *args, **kwargs):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_rows(path, *args, **kwargs))

    return write_and_read


def texts(rows):
    return [row.text("text") for row in rows]


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize("name", CLEAN)
@pytest.mark.parametrize("saved", SAVED)
def test_how_a_file_was_saved_changes_nothing(read, name, saved):
    assert texts(read(name, SAVED[saved](CLEAN[name]))) == TEXTS


@pytest.mark.parametrize("name", CLEAN)
def test_packed_files(read, name):
    assert texts(read(f"{name}.gz".upper(), gzip.compress(CLEAN[name].encode()))) == TEXTS
    members = {name: CLEAN[name], "README.md": "about", f"__MACOSX/._{name}": "junk"}
    assert texts(read("a.zip", zipped(members))) == TEXTS


@pytest.mark.parametrize("name", CLEAN)
def test_standard_input_is_read_and_left_open(monkeypatch, name):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN[name].encode())))
    assert texts(read_rows("-")) == TEXTS
    assert not sys.stdin.closed


@pytest.mark.parametrize(
    "content",
    [
        TSV,
        'id;text\n1;Café sold 1,200 cakes\n2;"Smith, 54, said ""no""; twice"\n',
        "sep=|\n" + TSV.replace("\t", "|"),
        CSV.replace("id,text", "id,TEXT "),
        CSV.replace("id,", "id, ").replace(',"', ', "'),
        CSV.replace("\n", ",,\n"),
        CSV.replace("\n", "\n,\n\n"),
        "Cakes, by shop\n\n" + CSV,
        "Text\n" + CSV,
        "Text,\n,\n" + CSV,
    ],
)
def test_tables_as_people_save_them(read, content):
    assert [row.fields for row in read("a.csv", content)] == RECORDS


def test_skipping_a_title_is_reported(read, caplog):
    assert read("a.csv", "Cakes\n" + CSV)[0].where.endswith("a.csv, line 3")
    assert "above the header on line 2" in caplog.text


def test_one_column_may_hold_any_separator(read):
    assert texts(read("a.csv", 'text\n1,200; or so\n"two\nlines"\n')) == [
        "1,200; or so",
        "two\nlines",
    ]


def test_unquoted_tsv_may_begin_with_a_quotation(read):
    assert texts(read("a.tsv", 'text\tid\n"No" 5 times\t1\n')) == ['"No" 5 times']


@pytest.mark.parametrize("between", [0, 1, 200])
@pytest.mark.parametrize("last", ['A screen of 12"', 'A 12" screen', "Never closed"])
@pytest.mark.parametrize("row", ["1\t{}\n", "{}\t1\n"])
def test_a_quotation_in_a_tsv_swallows_no_rows(read, between, last, row):
    wanted = ['"Best 5 films', *["Won 3 games"] * between, last, "Lost 2"]
    rows = read("a.tsv", "".join(map(row.format, ["text", *wanted])))
    assert texts(rows) == wanted
    assert [row.number for row in rows] == list(range(2, len(wanted) + 2))


@pytest.mark.parametrize("name", ["a.csv", "a.tsv"])
def test_tables_that_pandas_quotes_are_read_as_it_meant(read, name):
    wanted = ["two\nlines", '"Best" 12"', "a\tb\nc\td", "a,b\r\n\nc", '"']
    table = pandas.DataFrame({"id": range(5), "text": wanted})
    content = table.to_csv(sep="," if name == "a.csv" else "\t", index=False)
    assert texts(read(name, content)) == wanted


def test_one_column_keeps_its_empty_texts_and_counts_empty_rows(read, caplog):
    assert texts(read("a.csv", 'text\nWon 5\n""\n\n""\nLost 3\n\n')) == ["Won 5", "", "", "Lost 3"]
    assert "skipped 1 empty rows" in caplog.text


@pytest.mark.parametrize("content", [TSV, TSV.encode("utf-16"), "Cakes\n\n" + TSV, CSV, JSONL])
def test_records_that_are_named_txt_are_not_taken_for_lines(read, content):
    assert [row.fields for row in read("a.txt", content)] == RECORDS


def test_a_txt_with_a_field(read):
    assert read("a.txt", "Title\nWon 5\n", ["title"])[0].fields == {"title": "Won 5"}
    assert read("a.txt", "Won 5\n", ["title"])[0].fields == {"title": "Won 5"}
    with pytest.raises(NumeracyError, match="no header row has 'title'"):
        read("a.txt", TSV, ["title"])
    assert texts(read("a.txt", TSV, format="text")) == TSV.splitlines()


@pytest.mark.parametrize("line", ["Call, text, or write to 5 friends", "Won\t5 games", "text"])
def test_prose_is_not_taken_for_a_header(read, line):
    assert texts(read("a.txt", line)) == [line]


@pytest.mark.parametrize("name", CLEAN)
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_a_named_encoding(read, name, encoding):
    assert texts(read(name, CLEAN[name].encode(encoding), encoding=encoding)) == TEXTS
    assert texts(read(name, CLEAN[name].encode("utf-8-sig"), encoding=encoding)) == TEXTS


def test_nuls_that_pad_a_text_are_no_sign_of_utf_16(read):
    assert texts(read("a.txt", "Won 12\0\0\0\n")) == ["Won 12\0\0\0"]


def test_other_columns_may_make_the_header(read):
    [row] = read("a.csv", "Stem,OPTIONS\na,b\n", ["headline"], alternatives=(("stem", "options"),))
    assert row.fields == {"stem": "a", "options": "b"}


def test_reading_leaves_the_csv_modules_limit_alone(read):
    before = csv.field_size_limit()
    assert len(read("a.csv", f'id,text\n1,"{"x" * (before + 1)}"')) == 1
    assert csv.field_size_limit() == before


def test_an_unnamed_column_is_kept(read):
    assert read("a.csv", ",text\n0,a\n")[0].fields == {"column_1": "0", "text": "a"}


def test_blank_lines_inside_plain_text_keep_their_place(read):
    assert texts(read("a.txt", "\na\n \nb\n")) == ["", "a", " ", "b"]


@pytest.mark.parametrize("line", ["[Video] 5 things", "[1] A footnote", "{sic} 3", '["Up"] at 10'])
def test_text_that_begins_like_json_is_text(read, line):
    assert texts(read("unnamed", line + "\n")) == [line]


def test_json_values_pass_through_in_order(read):
    fields = {"z": 10**30, "text": "a", "a": [{"b": None}]}
    for name, value in [("a.jsonl", fields), ("a.json", [fields])]:
        assert list(read(name, json.dumps(value))[0].fields.items()) == list(fields.items())


def test_bare_strings_and_other_spellings_go_in_the_wanted_field(read):
    rows = read("a.json", '["a", {"Headline": "b"}]', ["headline"])
    assert [row.fields for row in rows] == [{"headline": "a"}, {"headline": "b"}]


def test_half_a_surrogate_pair_keeps_the_offsets(read):
    assert texts(read("a.jsonl", '{"text": "\\ud83d 5"}')) == ["\ufffd 5"]


@pytest.mark.parametrize("name", CLEAN)
def test_a_long_record_is_not_cut(read, name):
    text = "5 cats " * 50_000
    content = {"a.txt": text, "a.jsonl": f'{{"text": "{text}"}}', "a.json": f'["{text}"]'}
    assert texts(read(name, content.get(name, f'text\n"{text}"'))) == [text]


@pytest.mark.parametrize("name", CLEAN)
def test_an_empty_file_is_reported(read, caplog, name):
    assert read(name, "") == []
    assert f"{name} holds no records" in caplog.text


def test_a_json_array_streams_from_its_zip(tmp_path):
    record = {"id": 1, "title": "5 café tips " * 40, "number": "5", "offset": 0, "length": 1}
    content = json.dumps([record] * 5000)
    path = tmp_path / "titles.zip"
    path.write_bytes(zipped({"titles.json": content}))
    tracemalloc.start()
    try:
        count = sum(row.fields == record for row in read_rows(path))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert count == 5000
    assert peak < len(content) / 3


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "Café 5".encode("cp1252"), r"a.txt: not UTF-8 text, .*--encoding="),
        ("a.txt", "Won 12".encode("utf-16-le"), "NUL bytes.*--encoding=utf-16-le"),
        ("a.jsonl", '{"text": "12"}'.encode("utf-16-be"), "NUL bytes"),
        ("a.tsv", 'text\n"Best 5\nA screen of 12"\n', "line 2: .*may join 2 lines"),
        ("a.parquet", CSV, "can't read it as Parquet"),
        ("a.xls", CSV, "can't read .xls: save it as"),
        ("a.xlsx", CSV, "not a whole .xlsx file"),
        (
            "a.txt.gz",
            gzip.compress(b"5 cats\n" * 99, mtime=0)[:-9],
            "a.txt.gz: damaged or cut short",
        ),
        ("a.zip", zipped({"a.txt": "", "b.txt": ""}), "one data file, not 2"),
        ("a.jsonl", JSONL + '{"text": "a",}', "line 3: bad JSON"),
        ("a.jsonl", JSONL + "7", "line 3: a record must be"),
        ("a.jsonl", '{"body": "a"}', "line 1: no field 'text'; the fields are 'body'"),
        ("a.jsonl", '{"text": null}', "line 1: field 'text' is null"),
        ("a.jsonl", '{"text": NaN}', "line 1: field 'text' is NaN"),
        ("a.jsonl", '{"Text": "a", "TEXT": "b"}', "line 1: several fields"),
        ("a.json", '[{"text": "a"}, {"text": "b', "record 2: bad JSON"),
        ("a.json", '[{"text": "a"}', "record 2: bad JSON"),
        ("a.json", '["a"] ["b"]', "Extra data"),
        ("a.csv", "id,text\n1,1,200 cakes\n", "line 2: the header has 2 cells and this row 3"),
        ("a.csv", 'id,text\n1,"open\n2,b\n', "line 2: a quoted cell is not closed"),
        ("a.csv", "text,text\na,b\n", "line 1: more than one column"),
        ("a.csv", "id,kind\n1,text\n", "no header row has 'text'; the columns are 'id', 'kind'"),
        ("a.csv", "\n" * 99 + CSV, "no header row"),
    ],
)
def test_errors_name_the_place_and_the_cause_on_one_line(read, name, content, message):
    with pytest.raises(NumeracyError, match=message) as raised:
        texts(read(name, content))
    assert name in str(raised.value)
    assert "\n" not in str(raised.value)


def test_a_missing_file_and_an_unknown_format(tmp_path):
    with pytest.raises(NumeracyError, match="can't read it: No such file"):
        list(read_rows(tmp_path / "absent.txt"))
    with pytest.raises(NumeracyError, match="unknown format 'xml'"):
        list(read_rows("-", format="xml"))
    with pytest.raises(NumeracyError, match="unknown encoding 'latin-99'"):
        list(read_rows("-", encoding="latin-99"))
