"""Runs are taken up to their first step, where their weights are compared with the source's."""

import json
import logging
import shutil

import numpy as np
import pytest
import safetensors.numpy

from numeracy_jax.errors import NumeracyError
from numeracy_jax.experiments import run as runs
from numeracy_jax.experiments.config_file import load_config
from numeracy_jax.numerals.types import scheme_types
from numeracy_jax.pretrained.weights import to_tensors
from tests.fixtures.saved import FORMAT_1

DATA = {"nuer": "texts", "jem": "questions", "fitb": "texts"}
ENTITIES = "bert.embeddings.entity_embeddings.weight"


class Started(Exception):
    pass


@pytest.fixture
def first_weights(tmp_path, monkeypatch, caplog):
    def stop(_, params):
        raise Started(params)

    def start(task, overrides):
        data = {
            "data.path": str(FORMAT_1 / f"{DATA[task]}.jsonl"),
            "tagger": str(FORMAT_1 / "nuer"),
        }
        config = load_config(f"{task}.py", data | {k: str(v) for k, v in overrides.items()})
        with pytest.raises(Started) as started:
            runs.run(config, str(tmp_path / "run"))
        return to_tensors(started.value.args[0], "bert")

    caplog.set_level(logging.INFO, "numeracy_jax")
    monkeypatch.setattr(runs.Trainer, "train", stop)
    return start


def stored(folder):
    return safetensors.numpy.load_file(folder / "model.safetensors")


def manifest(task):
    return json.loads((FORMAT_1 / task / "numeracy.json").read_text())


def differing(tensors, source):
    return {name for name in tensors if not np.array_equal(tensors[name], source.get(name))}


def test_a_workdir_is_loaded_whole(first_weights, tmp_path, monkeypatch, caplog):
    shutil.copytree(FORMAT_1 / "jem", tmp_path / "runs/earlier/model")
    monkeypatch.chdir(tmp_path)  # so that its name could be one on the hub
    tensors = first_weights("jem", {"init_from": "runs/earlier"})
    assert not differing(tensors, stored(FORMAT_1 / "jem"))
    assert "loaded: the encoder, entity_embeddings, qa_outputs. New: nothing." in caplog.text
    assert json.loads((tmp_path / "run/run.json").read_text())["encoder_version"][:5] == "files"


def test_a_stock_model_keeps_the_rows_of_the_labels_that_it_shares(first_weights, tmp_path, caplog):
    source = shutil.copytree(FORMAT_1 / "nuer", tmp_path / "stock")
    (source / "numeracy.json").unlink()
    described = json.loads((source / "config.json").read_text())
    count = len(described["id2label"])
    labels = ["B-year", "I-year", "O", *(f"B-THING{n}" for n in range(count - 3))]
    described["id2label"] = dict(enumerate(labels))
    (source / "config.json").write_text(json.dumps(described))

    tensors = first_weights("nuer", {"init_from": source, "model.scheme": "full"})
    types = scheme_types("full")
    for name in ("classifier.weight", "classifier.bias"):
        kept = tensors[name][[types.index("YEAR"), types.index("OTHER")]]
        np.testing.assert_array_equal(kept, stored(source)[name][[0, 2]])
    assert f"classifier for 2 of {len(types)} labels. New: classifier for the other" in caplog.text


def test_numbers_keep_their_weights_when_the_list_changes(first_weights, tmp_path):
    source = shutil.copytree(FORMAT_1 / "fitb", tmp_path / "fitb")
    saved = manifest("fitb")
    count = len(saved["settings"]["numbers"])
    saved["settings"]["numbers"].reverse()
    (source / "numeracy.json").write_text(json.dumps(saved))
    settings = {f"model.{k}": v for k, v in saved["settings"].items() if k != "numbers"}
    tensors = first_weights("fitb", {"init_from": source} | settings)
    name = "classifier.own.weight"
    np.testing.assert_array_equal(tensors[name][:count], stored(source)[name][:count][::-1])


def test_another_tasks_model_gives_only_its_encoder(first_weights, caplog):
    tensors = first_weights("jem", {"init_from": FORMAT_1 / "nuer"})
    new = differing(tensors, stored(FORMAT_1 / "nuer"))
    assert new == {ENTITIES, "qa_outputs.weight", "qa_outputs.bias"}
    assert "New: entity_embeddings, qa_outputs. Left out: classifier." in caplog.text


@pytest.mark.parametrize("is_stock", [False, True])
def test_an_encoder_with_a_head_says_that_it_is_left_out(first_weights, tmp_path, caplog, is_stock):
    source = shutil.copytree(FORMAT_1 / "nuer", tmp_path / "nuer")
    if is_stock:
        (source / "numeracy.json").unlink()
    tensors = first_weights("nuer", {"encoder": source})
    assert differing(tensors, stored(source)) == {"classifier.weight", "classifier.bias"}
    assert "has a trained head, which is left out" in caplog.text


def test_an_unfinished_run_is_refused(first_weights):
    with pytest.raises(NumeracyError, match="this run hasn't finished"):
        first_weights("nuer", {"init_from": FORMAT_1 / "workdir"})
