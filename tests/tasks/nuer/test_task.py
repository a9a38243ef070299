import numpy as np
import pytest
from etils import epath

from numeracy_jax.data.corpus import SAMPLE
from numeracy_jax.data.labelled_texts import LABELLED_TEXTS, UNTYPED, Label, LabelledText
from numeracy_jax.errors import NumeracyError
from numeracy_jax.experiments import workdir
from numeracy_jax.experiments.config import read_config
from numeracy_jax.experiments.config_file import load_config
from numeracy_jax.experiments.identity import identify
from numeracy_jax.experiments.migrations import as_begun
from numeracy_jax.tasks.nuer.task import Nuer, NuerSettings


@pytest.fixture(scope="module")
def sample():
    return LABELLED_TEXTS.records(SAMPLE, "test")


def nuer(backbone, **settings):
    return Nuer(NuerSettings(**settings), backbone, tagger=None)


def taught(task, record):
    [[example]] = task.encode([record], training=True)
    return [task.types[label] for label in example.features["label"]]


def test_every_piece_of_a_numeral_bears_its_type(backbone):
    record = LabelledText("at -40 for $5", (Label(4, 6, "SIZE"), Label(12, 13, "MONEY")))
    assert taught(nuer(backbone), record) == ["OTHER", *["SIZE"] * 3, *["OTHER"] * 3]
    only_numerals = nuer(backbone, scheme="full", numerals_only=True)
    assert taught(only_numerals, record) == [*["SIZE"] * 3, "MONEY"]


@pytest.mark.parametrize("max_length", [8, 128, 9999])
def test_the_labels_come_back_from_windows_of_any_size(backbone, sample, max_length):
    task = nuer(backbone, scheme="full", max_length=max_length)
    long = LabelledText(
        "in 1990 " * 500, tuple(Label(at, at + 4, "YEAR") for at in range(3, 4000, 8))
    )
    records, predictions = [*sample[:60], long, LabelledText(""), LabelledText("\u200b")], []
    for record, examples in zip(records, task.encode(records, training=False), strict=True):
        assert all(len(example.ids) <= min(max_length, 256) for example in examples)
        outputs = [{"logits": np.eye(13)[example.features["label"]]} for example in examples]
        predictions.append(task.decode(record, examples, outputs, None))
    assert task.score(records, predictions)["f1"] == 100


def test_a_users_own_labels_are_kept_unless_the_scheme_is_chosen(backbone, sample, caplog):
    price = LabelledText("for $5", (Label(5, 6, "MONEY"),), own=True)
    year = LabelledText("in 1990", (Label(3, 7, "YEAR"),), own=True)
    assert taught(nuer(backbone).fit([year], [price]), price)[-1] == "MONEY"
    assert nuer(backbone).fit([year, *sample], []).settings.scheme == "paper"
    chosen = nuer(backbone, scheme="paper")
    assert taught(chosen.fit(chosen.prepare([price]), []), price)[-1] == "OTHER"
    assert "1 MONEY as OTHER" in caplog.text


def test_a_numeral_without_a_type_is_neither_taught_nor_scored(backbone):
    record = LabelledText("5 and 6", (Label(0, 1, UNTYPED), Label(6, 7, "AGE")))
    task = nuer(backbone, numerals_only=True)
    assert taught(task, record) == ["AGE"]
    found = [{"text": "5", "start": at, "end": at + 1, "type": "AGE"} for at in (0, 6)]
    assert task.score([record], [{"numerals": found}])["f1"] == 100


def test_few_shot_draws_by_the_seed_from_all_over_the_data(backbone):
    sample = LABELLED_TEXTS.records(SAMPLE, "train")
    draws = [nuer(backbone, few_shot=20).draw(sample, seed) for seed in (0, 0, 1)]
    assert draws[0] == draws[1] and len(set(draws[0]) & set(draws[2])) < 20
    assert all(any(n.type == "YEAR" for n in text.numerals) for text in draws[0][:20])
    assert {4 * sample.index(text) // len(sample) for text in draws[0]} == {0, 1, 2, 3}


def test_a_few_shot_run_from_before_the_draw_goes_on_with_its_samples(backbone, sample, tmp_path):
    settings = read_config(load_config("nuer.py:few_shot"))
    older = identify(settings)
    del older["train.attention_dropout"], older["model.few_shot_draw"]
    workdir.begin(epath.Path(tmp_path), older)
    resumed = as_begun(workdir.recorded(str(tmp_path)), settings)
    with workdir.claim(str(tmp_path), identify(resumed)):
        train = Nuer(resumed.task_settings, backbone, None).draw([*sample[:5], *sample], 0)
    years = [text for text in sample if any(n.type == "YEAR" for n in text.numerals)]
    assert (len(set(train)), train[:20]) == (40, years[:20])
    assert all(any(n.type == "COUNT" for n in text.numerals) for text in train[20:])


def test_few_shot_refuses_too_few_samples(backbone, sample):
    with pytest.raises(NumeracyError, match=r"has only \d+ samples of YEAR"):
        nuer(backbone, few_shot=20).draw(sample[:10], 0)


def test_the_papers_protocol_leaves_out_the_extra_sentences(backbone):
    texts = [LabelledText("usual"), LabelledText("added", extra=True)]
    assert nuer(backbone).select(texts, [], [])[0] == texts
    assert nuer(backbone, extra_sentences=False).select(texts, [], [])[0] == texts[:1]
