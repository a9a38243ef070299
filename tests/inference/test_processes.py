"""Predictors in pools of processes."""

import json
import os
import pickle
import subprocess
import sys

import pytest

import numeracy_jax
from tests.fixtures.saved import FORMAT_1

STORY = "In 1991 they sold 41 seats."
FORKING = """
import multiprocessing, sys, jax, numeracy_jax

settings = dict(jax.config.values)
model = numeracy_jax.load(sys.argv[1])
numeracy_jax.tag("5 cats")
assert settings.items() <= jax.config.values.items(), "a call changed JAX's settings"

def inherited(text):
    return model(text)

with multiprocessing.get_context("fork").Pool(1, numeracy_jax.load, sys.argv[1:]) as pool:
    for work in (numeracy_jax.tag, numeracy_jax.extract, inherited, model):
        try:
            pool.map_async(work, ["In 1991"]).get(30)
        except numeracy_jax.NumeracyError as error:
            print(error)
"""


def test_calls_leave_jax_settings_alone_and_a_forked_worker_names_the_cure():
    command = [sys.executable, "-c", FORKING, FORMAT_1 / "nuer"]
    unset = {name: value for name, value in os.environ.items() if "CACHE" not in name}
    lines = subprocess.check_output(command, text=True, env=unset).splitlines()
    assert ['get_context("spawn")' in line for line in lines] == [True] * 4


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
