import importlib

import pytest

from numeracy_jax.commands.options import split_overrides
from numeracy_jax.experiments.config import read_config
from numeracy_jax.experiments.config_file import load_config

PRESETS = [
    (task, preset)
    for task in ("nuer", "jem")
    for preset in importlib.import_module(f"numeracy_jax.configs.{task}").PRESETS
]


@pytest.mark.parametrize(("task", "preset"), PRESETS)
def test_a_preset_loads_from_any_folder(task, preset, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings = read_config(load_config(f"configs/{task}.py:{preset}"))
    assert (settings.task, settings.preset, settings.data.sample) == (task, preset, not preset)


def test_overrides_take_each_of_absls_forms():
    flags = "--config.seed 3 --noconfig.model.entities --config.train.warmup=0 --workdir w"
    rest, overrides = split_overrides(flags.split())
    settings = read_config(load_config("jem.py", overrides))
    assert (settings.seed, settings.model["entities"], settings.train.warmup) == (3, False, 0.0)
    assert rest == ["--workdir", "w"]


def test_an_encoder_that_a_presets_init_from_displaces_is_reported(caplog):
    load_config("nemo.py:open_best", {"encoder": "mine", "init_from": ""})
    assert not caplog.text
    load_config("nemo.py:open_best", {"encoder": "mine"})
    assert "The encoder mine is ignored" in caplog.text
