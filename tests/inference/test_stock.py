"""Models in Hugging Face's layout, as they are. tests/parity compares them with transformers."""

import csv
import json
import pickle
import shutil

import numpy as np
import pyarrow.parquet as pq
import pytest
import safetensors.numpy
from huggingface_hub import constants

import numeracy_jax
from numeracy_jax import NumeracyError, find_numerals
from numeracy_jax.tasks.jem.passage import Passage
from numeracy_jax.tasks.jem.stock import best_numerals
from tests.fixtures.saved import FORMAT_1

RECORD = {"question": "How many?", "context": "In 1981 they sold 37 seats. Wow."}


def as_stock(task, folder, head):
    """One of our exports, without all that is ours."""
    shutil.copytree(FORMAT_1 / task, folder, ignore=shutil.ignore_patterns("numeracy.*", "tagger"))
    described = json.loads((folder / "config.json").read_text())
    described |= {"model_type": "bert", "architectures": [f"Bert{head}"]}
    (folder / "config.json").write_text(json.dumps(described))
    return folder


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    return as_stock("jem", tmp_path_factory.mktemp("stock") / "reader", "ForQuestionAnswering")


def test_a_hub_name_gives_a_reader_that_pickles_with_its_options(reader, tmp_path, monkeypatch):
    model = tmp_path / "hub" / "models--owner--reader"
    shutil.copytree(reader, model / "snapshots" / ("a" * 40))
    (model / "refs").mkdir()
    (model / "refs" / "main").write_text("a" * 40)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    loaded = numeracy_jax.load("owner/reader", "float32", answers="numeral", no_answer_threshold=1)
    found = loaded(RECORD, top_k=5)
    assert {each["answer"] for each in (found, *found["alternatives"])} == {"1981", "37"}
    assert pickle.loads(pickle.dumps(loaded))(RECORD, top_k=5) == found


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_null_answers_reach_a_table(numeracy, reader, tmp_path, monkeypatch, suffix):
    """The first chunk has only nulls, so its columns have no type."""
    monkeypatch.setattr("numeracy_jax.commands.predict._CHUNK", 1)
    records = [RECORD | {"context": "They sold no seats."}, RECORD]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    out = tmp_path / f"out.{suffix}"
    flags = ["--answers=numeral", "--no_answer_threshold=0.999999", "--precision=float32"]
    arguments = [f"--model={reader}", *flags, tmp_path / "in.jsonl", f"--output={out}"]
    assert numeracy("predict", *arguments)[0] == 0
    if suffix == "csv":
        none, some = csv.DictReader(out.read_text().splitlines())
        assert [none[name] for name in ("answer", "start", "value")] == [""] * 3
    else:
        none, some = pq.read_table(out).to_pylist()
        assert [none[name] for name in ("answer", "start", "value")] == [None] * 3
    assert float(none["no_answer"]) == 1
    assert some["answer"] == RECORD["context"][int(some["start"]) : int(some["end"])] != ""


@pytest.mark.parametrize(
    ("span", "answer"),
    [
        ("about $3.5 million a year", "$3.5 million"),
        ("3.5", "3.5"),
        ("nearly 40% more", "40%"),
        ("-12 degrees", "-12"),
    ],
)
def test_a_span_is_cut_to_its_numeral(saved, span, answer):
    text = "In 1991 it made about $3.5 million a year, nearly 40% more, at -12 degrees."
    [pieces] = saved("jem").task.tokenizer.split([text])
    tokens = pieces.covering(text.index(span), text.index(span) + len(span))
    starts, ends = np.full((2, len(pieces.ids)), -30.0)
    starts[tokens[0]] = ends[tokens[-1]] = 0
    window = range(len(pieces.ids)), starts, ends
    best, *others = best_numerals(Passage(text, pieces, find_numerals(text)), [window], 9)
    assert (best["answer"], best["score"], len(others)) == (answer, pytest.approx(1), 3)


def test_a_token_classifier_gives_numerals_and_entities(saved, tmp_path):
    folder = as_stock("nuer", tmp_path / "tagger", "ForTokenClassification")
    model, text = numeracy_jax.load(folder, "float32"), RECORD["context"]
    found, empty = model([text, ""])
    assert found["numerals"] == saved("nuer")(text)["numerals"]
    typed = [(numeral["text"], numeral["type"]) for numeral in found["numerals"]]
    assert [(entity["text"], entity["type"]) for entity in found["entities"]] == typed
    assert empty == {"numerals": [], "entities": []}
    texts = FORMAT_1 / "texts.jsonl"
    assert model.evaluate(texts)["f1"] == saved("nuer").evaluate(texts)["f1"]


def test_what_cannot_run_as_it_is_is_refused(reader, tmp_path, monkeypatch):
    def refusal(path, **options):
        with pytest.raises(NumeracyError) as caught:
            numeracy_jax.load(path, **options)
        return str(caught.value)

    assert "train it first" in refusal(FORMAT_1 / "encoder")
    assert "for question answering" in refusal(FORMAT_1 / "nuer", answers="span")
    assert "no_answer_threshold" in refusal(reader, no_answer_threshold=50)
    headless = shutil.copytree(reader, tmp_path / "headless")
    tensors = safetensors.numpy.load_file(headless / "model.safetensors")
    del tensors["qa_outputs.weight"]
    safetensors.numpy.save_file(tensors, headless / "model.safetensors")
    assert "qa_outputs.weight is missing" in refusal(headless)
    monkeypatch.chdir(tmp_path)
    assert "no such folder" in refusal("headless/mistyped")  # and the hub isn't asked


def test_evaluate_splits_as_the_run_did(jem_copy, tmp_path):
    records = list(map(json.loads, (FORMAT_1 / "questions.jsonl").read_text().splitlines()))
    (tmp_path / "data").mkdir()
    for name, part in {"train": records[:33], "dev": records[33:]}.items():
        (tmp_path / "data" / f"{name}.json").write_text(json.dumps(part))
    manifest = json.loads((jem_copy / "numeracy.json").read_text())
    manifest["results"]["config"]["data"]["official_split"] = True
    (jem_copy / "numeracy.json").write_text(json.dumps(manifest))
    model = numeracy_jax.load(jem_copy, "float32")
    assert model.evaluate(tmp_path / "data", "test") == model.evaluate(tmp_path / "data/dev.json")


def test_a_config_that_its_owner_keeps_in_a_workdir_makes_no_stock_model(tmp_path):
    shutil.copytree(FORMAT_1 / "nuer", tmp_path / "model")
    (tmp_path / "config.json").write_text('{"seed": 1}')
    assert numeracy_jax.load(tmp_path, "float32").folder.name == "model"
