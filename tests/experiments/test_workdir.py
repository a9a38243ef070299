import pytest
from etils import epath

from numeracy_jax.errors import NumeracyError
from numeracy_jax.experiments import workdir
from numeracy_jax.experiments.config import read_config
from numeracy_jax.experiments.config_file import load_config
from numeracy_jax.experiments.identity import identify
from numeracy_jax.experiments.migrations import as_begun


def test_a_run_from_before_a_key_was_added_had_its_default(tmp_path):
    plain, with_clues = (
        identify(read_config(load_config("jem.py", {"model.word_clues": on})))
        for on in (False, True)
    )
    older = {key: value for key, value in plain.items() if key != "model.word_clues"}
    workdir.begin(epath.Path(tmp_path), older)
    with workdir.claim(str(tmp_path), plain):
        pass
    refused = pytest.raises(NumeracyError, match="word_clues is False rather than True")
    with refused, workdir.claim(str(tmp_path), with_clues):
        pass
    settings = read_config(load_config("jem.py"))
    names = [workdir.default_workdir(settings, each) for each in (older, plain, with_clues)]
    assert names[0] == names[1] != names[2]


@pytest.mark.parametrize("overrides", [{}, {"model.scheme": "paper"}])
def test_a_run_from_before_a_default_changed_goes_on_with_its_own(tmp_path, overrides):
    settings = read_config(load_config("nuer.py", overrides))
    older = identify(settings) | {"model.scheme": "paper"}
    del older["train.attention_dropout"]
    workdir.begin(epath.Path(tmp_path), older)
    resumed = as_begun(workdir.recorded(str(tmp_path)), settings)
    assert resumed.model["scheme"] == "paper"
    with workdir.claim(str(tmp_path), identify(resumed)):
        pass


def test_a_run_from_before_its_preset_took_up_a_key_goes_on_without_it(tmp_path):
    settings = read_config(load_config("jem.py:best"))
    older = identify(settings)
    for key in ("train.attention_dropout", "model.read", "model.word_numerals"):
        del older[key]
    workdir.begin(epath.Path(tmp_path), older)
    resumed = as_begun(workdir.recorded(str(tmp_path)), settings)
    assert (settings.model["read"], resumed.model["read"]) == ("numeral_sentences", "all")
    assert resumed.train.attention_dropout == 0.1
    with workdir.claim(str(tmp_path), identify(resumed)):
        pass


def test_a_workdir_in_a_bucket_takes_one_run_at_a_time(bucket_server, monkeypatch):
    monkeypatch.setattr("numeracy_jax.formats.lease.RENEWAL_SECONDS", 0.1)
    bucket_server.write_seconds = 0.02
    first, second = (
        identify(read_config(load_config("jem.py", {"train.checkpoint_seconds": seconds})))
        for seconds in (60.0, 90.0)
    )
    with workdir.claim("gs://bucket/run", first) as folder:
        workdir.begin(folder, first)
        refused = pytest.raises(NumeracyError, match="in use by a run that is still going")
        with refused, workdir.claim("gs://bucket/run", first):
            pass
    with workdir.claim("gs://bucket/run", second):
        pass
