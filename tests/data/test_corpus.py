import os

import pandas
import pytest

from numeracy_jax.data.corpus import Entry, assign_splits
from numeracy_jax.data.folders import fingerprint
from numeracy_jax.data.labelled_texts import LABELLED_TEXTS
from numeracy_jax.errors import NumeracyError


def entries(numbers, split=None):
    return [Entry(number, str(number), split) for number in numbers]


def sizes(splits):
    return [len(splits[name]) for name in ("train", "validation", "test")]


def text(content, **fields):
    return {"text": content, "numerals": [], **fields}


def test_unmarked_records_are_dealt_out_whatever_their_order():
    splits = assign_splits(entries(range(100)), "data")
    assert sizes(splits) == [75, 10, 15]
    assert assign_splits(entries(range(99, -1, -1)), "data")["test"] == splits["test"][::-1]


def test_a_group_is_never_split():
    splits = assign_splits([Entry(n // 5, str(n // 5)) for n in range(200)], "data")
    assert sum(len(set(records)) for records in splits.values()) == 40


@pytest.mark.parametrize("others", [None, "train"])
def test_a_given_test_split_is_kept_as_it_is(others):
    splits = assign_splits(entries(range(100), others) + entries([100, 101], "test"), "data")
    assert (sizes(splits), splits["test"]) == ([90, 10, 2], [100, 101])


def test_three_records_are_enough_and_two_are_not():
    assert sizes(assign_splits(entries(range(3)), "data")) == [1, 1, 1]
    with pytest.raises(NumeracyError, match="too few distinct records"):
        assign_splits(entries(range(2)), "data")


def test_data_that_is_all_held_out_is_explained():
    with pytest.raises(NumeracyError, match="no records to train on"):
        assign_splits(entries(range(50), "test"), "data")


def test_a_records_split_outranks_its_files_name(write, tmp_path):
    write("my-train.jsonl", text("a"), text("b", Split=" Test"))
    write("dev_v1.jsonl", text("c"))
    write("latest.jsonl", text("d"))
    write("README.txt", "Not data.")
    (tmp_path / "old.json").mkdir()
    found = {entry.record.text: entry.split for entry in LABELLED_TEXTS.read(str(tmp_path))}
    assert found == {"a": "train", "b": "test", "c": "validation", "d": None}


def test_subfolders_are_read_and_may_name_the_split(write, tmp_path):
    write("train.jsonl", text("a"))
    write("test/part-0.jsonl", text("b"))
    write("test/more-dev.jsonl", text("c"))
    write("old-run/run.json", {"task": "nuer"})
    (tmp_path / "test" / "loop").symlink_to(tmp_path)
    pandas.DataFrame([text("d")]).to_parquet(tmp_path / "test" / "part-1.parquet")
    found = [(entry.record.text, entry.split) for entry in LABELLED_TEXTS.read(str(tmp_path))]
    assert found == [("c", "validation"), ("b", "test"), ("d", "test"), ("a", "train")]


def test_files_that_are_not_read_are_named(write, tmp_path, caplog):
    write("train.jsonl", text("a"))
    write("notes/test.py", "")
    assert len(LABELLED_TEXTS.read(str(tmp_path))) == 1
    assert "skipped 1 files of kinds that aren't read: 'notes/test.py'" in caplog.text
    write("test.xls", "")
    with pytest.raises(NumeracyError, match=r"test\.xls is named for a split"):
        LABELLED_TEXTS.read(str(tmp_path))


def test_one_split_is_the_one_that_training_would_make(write):
    path = write("data.jsonl", *(text(str(n)) for n in range(20)))
    splits = assign_splits(LABELLED_TEXTS.read(path), path)
    assert {name: LABELLED_TEXTS.records(path, name) for name in splits} == splits


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("notes.txt", "Ask about the 1990s."),
        ("results.json", {"test": {"f1": 90}}),
        ("questions.jsonl", {"question": "When?", "context": "In 1990.", "answer": "1990"}),
        ("prices.csv", "item,price\ntea,3"),
    ],
)
def test_a_file_of_another_kind_in_a_folder_is_named(write, tmp_path, name, content):
    write("data.jsonl", text("a"))
    write(name, content)
    with pytest.raises(NumeracyError, match=f"{name}.*every data file in the folder is read"):
        LABELLED_TEXTS.read(str(tmp_path))


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("absent.jsonl", "no such file or folder"),
        (".", "no data files in this folder"),
        ("ftp://127.0.0.1/data.jsonl", "unsupported URL"),
        ("-", "not a stream"),
    ],
)
def test_a_path_without_data_is_explained(path, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(NumeracyError, match=message):
        fingerprint(path)


def test_a_fingerprint_follows_the_content_and_not_the_place(write):
    path = write("one.jsonl", text("a"))
    before, times = fingerprint(path), os.stat(path)
    assert fingerprint(write("two.jsonl", text("a"))) == before
    os.utime(write("one.jsonl", text("b")), ns=(times.st_atime_ns, times.st_mtime_ns))
    assert fingerprint(path) != before
