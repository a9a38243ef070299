"""What every command does alike with its input and output."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.fixtures.saved import FORMAT_1
from tests.formats.peers import read_with_pandas

RECORD = {
    "text": "Born in 1987",
    "numerals": [[8, 12, "YEAR"]],
    "headline": "Brawl leaves 7 hurt",
    "article": "Seven were hurt at 2 bars on May 25, and 1,200 fled.",
}
COMMANDS = {
    "tag": ["tag"],
    "predict": ["predict", f"--model={FORMAT_1 / 'nuer'}"],
    "evaluate": ["evaluate"],
    "build-cloze": ["build-cloze"],
}
every_command = pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)


@pytest.fixture
def data(tmp_path):
    (tmp_path / "in.jsonl").write_text(json.dumps(RECORD))
    return tmp_path / "in.jsonl"


@every_command
@pytest.mark.parametrize("link", [None, "symlink_to", "hardlink_to"])
def test_an_input_is_never_the_output(numeracy, data, command, link):
    output = data.with_name("link.jsonl") if link else data
    if link:
        getattr(output, link)(data)
    status, _, message = numeracy(*command, data, f"--output={output}")
    assert (status, json.loads(data.read_text())) == (1, RECORD)
    assert "is also an input" in message


def test_nor_is_it_through_a_folder_a_model_or_the_shell(numeracy, data, tmp_path, monkeypatch):
    assert "also an input" in numeracy("evaluate", tmp_path, f"--output={data}")[2]
    model = shutil.copytree(FORMAT_1 / "nuer", tmp_path / "model")
    for command in ("tag", "predict", "evaluate"):
        flags = (f"--model={model}", f"--output={model / 'numeracy.json'}")
        assert "also an input" in numeracy(command, data, *flags)[2]
    with data.open() as stdin, data.open("a") as stdout, monkeypatch.context() as patch:
        patch.setattr(sys, "stdin", stdin)
        assert "also an input (standard input)" in numeracy("tag", f"--output={data}")[2]
        patch.setattr(sys, "stdout", stdout)
        assert "standard output is also an input" in numeracy("tag", data)[2]


@pytest.mark.parametrize("suffix", ["jsonl", "json", "csv", "tsv", "parquet"])
@pytest.mark.parametrize(
    ("command", "column", "value"),
    [("tag", "text", "Born in 1987"), ("build-cloze", "ans", 3), ("evaluate", "f1", 100)],
)
def test_output_holds_what_its_name_says(numeracy, data, command, column, value, suffix):
    out = data.with_name(f"out.{suffix}")
    assert numeracy(command, data, f"--output={out}")[0] == 0
    assert set(read_with_pandas(out)[column]) == {value}


@every_command
@pytest.mark.parametrize(
    ("name", "flags"), [("o.xlsx", []), ("o.XML.gz", []), ("o.json", ["--format=csv"])]
)
def test_a_name_that_would_mislead_is_refused(numeracy, data, command, name, flags):
    status, _, message = numeracy(*command, data, f"--output={data.with_name(name)}", *flags)
    assert (status, message.count("\n"), name in message) == (1, 1, True)
    assert list(data.parent.iterdir()) == [data]


@every_command
def test_an_encoding_can_be_named(numeracy, data, command):
    clean = numeracy(*command, data)
    data.write_bytes(json.dumps(RECORD).encode("utf-16-le"))
    assert "--encoding" in numeracy(*command, data)[2]
    assert numeracy(*command, data, "--encoding=utf-16-le") == clean


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_printing_to_a_full_disk_fails_in_one_line(unbuffered):
    command = [sys.executable, "-m", "numeracy_jax.main", "--help"]
    with open("/dev/full", "w") as full:
        environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, env=environment)
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)


def test_records_without_text_keep_their_place_and_are_counted(numeracy, data):
    data.write_text('{"id":1}\n{"id":2}\n{"text":null}\n{"text":NaN}\n{"text":""}\n{"text":"5"}')
    status, output, message = numeracy("tag", data)
    records = list(map(json.loads, output.splitlines()))
    assert [len(record["numerals"]) for record in records] == [0, 0, 0, 0, 0, 1]
    assert (status, records[1]["id"], records[2]["text"]) == (0, 2, None)
    assert message.endswith(f": 5 (the first is {data}, line 1).\n")


def test_a_field_that_no_record_has_is_an_error(numeracy, data):
    data.write_text('{"body": "5"}\n' * 3)
    status, output, message = numeracy("tag", data)
    assert (status, output) == (1, "")
    assert "no field 'text'; the fields are 'body'" in message


@pytest.mark.parametrize("command", ["tag", "predict"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", '[{"title": "5 tips", "number": "5", "offset": 0, "length": 1}]'),
        ("a.csv", "title,number,offset,length\n5 tips,5,0,1\n"),
    ],
)
def test_numeracy_600k_needs_no_field(numeracy, tmp_path, command, name, content):
    (tmp_path / name).write_text(content)
    record = json.loads(numeracy(*COMMANDS[command], tmp_path / name)[1])
    assert (record["title"], record["numerals"][0]["value"]) == ("5 tips", 5)


def test_cloze_is_evaluated_on_the_columns_that_it_predicts_from(numeracy, tmp_path):
    file = tmp_path / "a.csv"
    file.write_text('Article,Stem,Options,Ans\n"7 hurt at 2 bars",___ hurt,"[2, 7]",1\n')
    model = f"--model={FORMAT_1 / 'cloze'}"
    is_right = json.loads(numeracy("predict", model, file)[1])["index"] == 1
    assert json.loads(numeracy("evaluate", model, file)[1])["accuracy"] == 100 * is_right
