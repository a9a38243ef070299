import json
import logging

import pytest

from numeracy_jax.experiments.config import DataSettings
from numeracy_jax.experiments.datasets import load_datasets
from numeracy_jax.tasks.task import find_task

STORY = "The {} club sold 41 seats in 1991, at 3 gates and 7 stands."

# For each task, a record about a text, and another that gives the first away.
RECORDS = {
    "nuer": lambda text: (
        {"text": text, "numerals": []},
        {"text": text, "numerals": [[text.index("41"), text.index("41") + 2, "COUNT"]]},
    ),
    "jem": lambda text: (
        {"question": "When?", "context": text, "answer": "1991"},
        {"question": "In what year?", "context": f" {text.upper()}\n", "answer": "1991"},
    ),
    "fitb": lambda text: ({"text": text}, {"text": text.replace("41", "5")}),
    "cloze": lambda text: (
        {"headline": "41 seats sold", "article": text},
        {"headline": "A record in 1991", "article": text},
    ),
}


def write(file, records):
    file.write_text(json.dumps(records))
    return str(file)


@pytest.mark.parametrize("task", RECORDS)
def test_added_data_never_gives_a_held_out_record_away(tmp_path, caplog, task):
    caplog.set_level(logging.INFO)
    names = ("train", "validation", "test", "distant", "new")
    plain, similar = zip(*(RECORDS[task](STORY.format(name)) for name in names), strict=True)
    own = [record | {"split": name} for record, name in zip(plain[:3], names, strict=False)]
    more = write(tmp_path / "more.json", similar[1:])
    data = DataSettings(
        write(tmp_path / "own.json", own),
        extra_path=more,
        pretrain_path=more,
        out_of_domain_path=write(tmp_path / "distant.json", [plain[3]]),
    )
    corpus = find_task(task).corpus
    datasets = load_datasets(corpus, data)
    new = corpus.records(more)[-1]
    assert (datasets.pretrain, datasets.train[1:]) == ([new], [new])
    assert "using 1 of 4 records. Left out 3 that share" in caplog.text
    assert {split["records"] for split in datasets.overlap.values()} == {0}


def test_a_users_own_overlap_is_in_the_log_and_the_results(tiny_run, tmp_path, caplog):
    asked = {name: RECORDS["jem"](STORY.format(name)) for name in ("a", "b", "c")}
    write(tmp_path / "train.json", [asked["a"][0]])
    write(tmp_path / "dev.json", [asked["b"][0]])
    write(tmp_path / "test.json", [asked["a"][1], asked["c"][0]])
    workdir = tiny_run("jem.py", {"data.path": str(tmp_path)})
    assert json.loads((workdir / "results.json").read_text())["overlap"] == {
        "validation": {"records": 0, "percent": 0},
        "test": {"records": 1, "percent": 50},
    }
    assert "1 test records (50.0%) share their text" in caplog.text


def test_training_data_may_be_in_a_named_encoding(tmp_path):
    (file := tmp_path / "a.txt").write_bytes("Café 1\nThé 2\nBlé 3\n".encode("cp1252"))
    datasets = load_datasets(find_task("fitb").corpus, DataSettings(str(file), encoding="cp1252"))
    assert datasets.train[0].text in ("Café 1", "Thé 2", "Blé 3")
