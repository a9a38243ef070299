"""The hub is offline, and its cache a temporary folder."""

import json
import shutil

import pytest
from huggingface_hub import constants

from numeracy_jax.errors import NumeracyError
from numeracy_jax.experiments import init_from
from numeracy_jax.experiments import run as runs
from numeracy_jax.experiments.config_file import load_config
from tests.fixtures.saved import FORMAT_1


class Stopped(Exception):
    pass


@pytest.fixture
def begin(headlines, tmp_path, monkeypatch):
    """Takes a run up to its first step."""

    def stop(*_):
        raise Stopped

    def begin_run(overrides, workdir=None):
        config = load_config("nuer.py", {"data.path": str(headlines)} | overrides)
        with pytest.raises(Stopped):
            runs.run(config, workdir)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(runs.Trainer, "train", stop)
    return begin_run


@pytest.mark.parametrize("key", ["encoder", "tagger"])
def test_a_changed_folder_makes_another_run(begin, tmp_path, key):
    folders = {"encoder": FORMAT_1 / "encoder", "tagger": FORMAT_1 / "nuer"}
    overrides = {name: str(shutil.copytree(folders[name], tmp_path / name)) for name in folders}
    begin(overrides)
    [workdir] = (tmp_path / "runs").iterdir()
    (tmp_path / key / "notes.md").write_text("This isn't part of the model.")
    begin(overrides, str(workdir))

    weights = tmp_path / key / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + bytes(4))
    with pytest.raises(NumeracyError, match=f"holds another run, whose {key}_version"):
        begin(overrides, str(workdir))
    begin(overrides)
    assert len(list((tmp_path / "runs").iterdir())) == 2


def test_a_run_resumes_with_the_commit_that_it_began_with(begin, tmp_path, monkeypatch):
    def publish(commit):
        model = tmp_path / "hub" / "models--owner--model"
        shutil.copytree(FORMAT_1 / "nuer", model / "snapshots" / commit)
        (model / "snapshots" / commit / "numeracy.json").unlink()
        (model / "refs").mkdir(exist_ok=True)
        (model / "refs" / "main").write_text(commit)

    def load(encoder, **options):
        loaded.append(encoder)
        return load_pretrained(encoder, **options)

    loaded, load_pretrained = [], init_from.load_pretrained
    monkeypatch.setattr(init_from, "load_pretrained", load)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    for commit in ("a" * 40, "b" * 40):
        publish(commit)
        begin({"encoder": "owner/model"}, "run")
    assert loaded == [f"owner/model@{'a' * 40}"] * 2
    recorded = json.loads((tmp_path / "run" / "run.json").read_text())
    assert (recorded["encoder"], recorded["encoder_version"]) == (
        "owner/model",
        f"commit {'a' * 40}",
    )
