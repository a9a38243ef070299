"""Predictors in pools of processes."""

import json
import pickle
import subprocess
import sys

import pytest

import numeracy_jax
from tests.fixtures.saved import FORMAT_1

STORY = "In 1991 they sold 41 seats."
FORKING = """
import multiprocessing, sys, numeracy_jax

model = numeracy_jax.load(sys.argv[1])
numeracy_jax.tag("5 cats")

def inherited(text):
    return model(text)

with multiprocessing.get_context("fork").Pool(1, numeracy_jax.load, sys.argv[1:]) as pool:
    for work in (inherited, model):
        try:
            pool.map_async(work, ["In 1991"]).get(30)
        except numeracy_jax.NumeracyError as error:
            print(error)
"""


def test_a_forked_worker_fails_at_once_and_names_the_cure():
    command = [sys.executable, "-c", FORKING, FORMAT_1 / "nuer"]
    lines = subprocess.check_output(command, text=True).splitlines()
    assert ['get_context("spawn")' in line for line in lines] == [True] * 2


def test_a_predictor_is_pickled_as_its_folder(jem_copy, monkeypatch):
    monkeypatch.chdir(jem_copy)
    model, record = numeracy_jax.load(".", "float32"), {"question": "When?", "context": STORY}
    pickled = pickle.dumps(model)
    monkeypatch.chdir(jem_copy.parent)
    assert len(pickled) < 1000
    assert pickle.loads(pickled)(record) == model(record)


def test_a_pickle_does_not_open_another_model(jem_copy):
    pickled = pickle.dumps(numeracy_jax.load(jem_copy))
    manifest = json.loads((jem_copy / "numeracy.json").read_text())
    manifest["results"]["train"]["steps"] += 1
    (jem_copy / "numeracy.json").write_text(json.dumps(manifest))
    with pytest.raises(numeracy_jax.NumeracyError, match="another model"):
        pickle.loads(pickled)(STORY)
