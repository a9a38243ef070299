"""The hub is a closed port, a silent one or a stand-in, and its cache is a temporary folder."""

import json
import shutil
import socket

import huggingface_hub
import pytest
from huggingface_hub import constants

from numeracy_jax.errors import NumeracyError
from numeracy_jax.pretrained import hub
from tests.pretrained.families import CONFIGS

FILES = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]


@pytest.fixture
def snapshot(tmp_path, monkeypatch, closed_port):
    """The cached folder of owner/model, whole."""
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "ENDPOINT", f"http://{closed_port}")
    model, commit = tmp_path / "models--owner--model", "a" * 40
    (model / "refs").mkdir(parents=True)
    (model / "refs" / "main").write_text(commit)
    (folder := model / "snapshots" / commit).mkdir(parents=True)
    for name in FILES:
        (folder / name).touch()
    return folder


@pytest.fixture
def served():
    """The config.json that the stand-in serves."""
    return dict(CONFIGS["bert"])


@pytest.fixture
def downloads(snapshot, served, monkeypatch):
    names = []

    def download_one(name, file, revision):
        (snapshot / file).write_text(json.dumps(served))
        return str(snapshot / file)

    def download(name, revision, allow_patterns):
        names.append(name)
        for file in huggingface_hub.utils.filter_repo_objects(FILES, allow_patterns=allow_patterns):
            (snapshot / file).touch()
        return str(snapshot)

    monkeypatch.setattr(huggingface_hub.HfApi, "model_info", lambda *_, **__: None)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download_one)
    return names


@pytest.mark.parametrize("change", [{"model_type": "gpt2"}, {"hidden_act": "relu"}])
def test_an_unsupported_model_is_refused_before_its_weights_download(served, downloads, change):
    served.update(change)
    assert hub.describe("owner/other") == served
    with pytest.raises(NumeracyError, match=r"^owner/other: unsupported"):
        hub.locate("owner/other")
    assert not downloads


def test_a_whole_cached_model_needs_no_hub(snapshot, downloads):
    assert (str(hub.locate("owner/model")), downloads) == (str(snapshot), [])


@pytest.mark.parametrize("missing", FILES)
def test_a_half_finished_download_is_finished(snapshot, downloads, missing):
    (snapshot / missing).unlink()
    assert (hub.locate("owner/model") / missing).exists()


@pytest.mark.parametrize("missing", ["config.json", "model.safetensors", "tokenizer_config.json"])
def test_a_half_finished_download_is_not_used_offline(snapshot, missing):
    (snapshot / missing).unlink()
    with pytest.raises(NumeracyError, match="hub can't be reached"):
        hub.locate("owner/model")


def test_a_model_with_only_a_vocabulary_is_used_offline(snapshot):
    (snapshot / "tokenizer.json").rename(snapshot / "vocab.txt")
    assert str(hub.locate("owner/model")) == str(snapshot)


def test_a_pinned_name_stays_where_it_was_when_the_hub_moves_on(snapshot):
    name = hub.pinned("owner/model", hub.revision("owner/model"))
    newer = shutil.copytree(snapshot, snapshot.with_name("b" * 40))
    (snapshot.parent.parent / "refs" / "main").write_text(newer.name)
    assert (str(hub.locate("owner/model")), str(hub.locate(name))) == (str(newer), str(snapshot))
    with pytest.raises(NumeracyError, match="hub can't be reached"):
        hub.locate(hub.pinned(name, "c" * 40))


def test_a_hub_that_never_answers_is_given_up_on(snapshot, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setattr(constants, "ENDPOINT", f"http://127.0.0.1:{silent.getsockname()[1]}")
        monkeypatch.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", 0.1)
        with pytest.raises(NumeracyError, match=r"hub can't be reached.*Timeout"):
            hub.locate("owner/other")
