import pytest
from etils import epath

from numeracy_jax.errors import NumeracyError
from numeracy_jax.experiments import workdir
from numeracy_jax.experiments.config import read_config
from numeracy_jax.experiments.config_file import load_config


def test_a_run_from_before_a_key_was_added_had_its_default(tmp_path):
    plain, with_clues = (
        workdir.identify(read_config(load_config("jem.py", {"model.word_clues": on})))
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
