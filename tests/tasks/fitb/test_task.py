import dataclasses
import json

import jax
import numpy as np
import pytest

import numeracy_jax
from numeracy_jax.data.titles import TITLES, Title
from numeracy_jax.pretrained.backbone import load_pretrained
from numeracy_jax.tasks.fitb.head import _mix
from numeracy_jax.tasks.fitb.task import Fitb, FitbSettings


def years_and_counts(texts):
    return [
        [
            dataclasses.replace(numeral, type="YEAR" if numeral.value > 1900 else "COUNT")
            for numeral in numeracy_jax.find_numerals(text)
        ]
        for text in texts
    ]


@pytest.fixture(scope="module")
def make_task(tiny_encoder):
    backbone, _ = load_pretrained(tiny_encoder)
    return lambda **settings: Fitb(FitbSettings(**settings), backbone, years_and_counts)


def model_input(task, text):
    [[example]] = task.encode(task.prepare([Title(text)]), training=False)
    return example._replace(note=None)


@pytest.mark.parametrize("mode", ["baseline", "masked_text_only"])
def test_the_input_is_the_same_whatever_number_was_masked(make_task, mode):
    task = make_task(mode=mode, head="open", numbers=(5, 2012))
    first, *others = (model_input(task, f"Rent up {n}% today") for n in ("5", "2012", "1,234.75"))
    assert others == [first, first]
    assert first.ids[first.reads[0]] == task.tokenizer.mask


def test_a_given_type_changes_the_token_after_the_first(make_task):
    task = make_task(mode="type_given", numbers=(5,))
    count, year = (model_input(task, f"The best of {n}") for n in (5, 2012))
    assert count.ids == year.ids
    assert np.flatnonzero(np.subtract(count.entities, year.entities)).tolist() == [1]


def test_near_duplicates_of_held_out_titles_are_not_trained_on(make_task):
    task = make_task()
    train = task.prepare([Title("TOP 10 films!"), Title("Top 7 books")])
    kept, _ = task.select(train, [], task.prepare([Title("Top 12 films")]))
    task = task.fit(kept, [])
    assert [record.text for record in kept] == ["Top 7 books"]
    assert task.settings.numbers == (7,)


def test_the_official_layout_names_the_number_to_mask(make_task, tmp_path, caplog):
    records = [
        {"id": 1, "title": "3 tips for 2014", "number": "2014", "offset": 11, "length": 4},
        {"id": 2, "title": "9 lives", "number": "9", "offset": 3, "length": 1},
    ]
    (file := tmp_path / "titles.json").write_text(json.dumps(records))
    titles = TITLES.records(str(file))
    assert [title.target for title in titles] == [(11, 15), None]
    assert [[b.value for b in r.blanks] for r in make_task().prepare(titles)] == [[2014], [9]]


def test_mixing_equals_a_softmax_for_every_type():
    logits, by_type, types = (
        3 * np.random.default_rng(0).normal(size=shape)
        for shape in ((2, 3, 50), (7, 50), (2, 3, 7))
    )
    types = jax.nn.log_softmax(types)
    each = jax.nn.log_softmax(logits[:, :, None] + by_type) + types[..., None]
    np.testing.assert_allclose(_mix(logits, by_type, types), jax.nn.logsumexp(each, 2), atol=1e-4)


@pytest.mark.parametrize("keys", [{"model.mode": "baseline"}, {}, {"model.fusion": "add"}])
def test_each_variant_trains_and_fills_a_mask(tiny_run, keys):
    workdir = tiny_run("fitb.py", keys)
    test = json.loads((workdir / "results.json").read_text())["test"]
    assert test["mode"] == keys.get("model.mode", "type_given")
    assert 0 < test["top_1"] <= test["top_2"] <= test["top_5"] <= test["top_10"]
    assert test["top_10"] <= 100 - test["unlisted_share"]
    assert sum(own["examples"] for own in test["by_type"].values()) == test["examples"]
    [mask] = numeracy_jax.load(workdir)("Born in [MASK].", top_k=10_000)["masks"]
    assert sum(filler["probability"] for filler in mask["fillers"]) == pytest.approx(1, abs=1e-3)


def test_the_best_model_scores_any_number_in_text_of_any_length(tiny_run):
    predictor = numeracy_jax.load(tiny_run("fitb.py:best", {"data.sample": True}))
    [mask] = predictor({"text": "Rates near [MASK]%", "candidates": [0.06, "1.875"]})["masks"]
    assert [candidate["value"] for candidate in mask["candidates"]] == [0.06, 1.875]
    assert all(0 < candidate["probability"] < 1 for candidate in mask["candidates"])

    text = "She had 3 cats. " + "Nothing happened. " * 500 + "She had 31,415,926 cats."
    usual, odd = predictor(text)["numerals"]
    assert text[odd["start"] : odd["end"]] == "31,415,926"
    assert odd["surprise"] > usual["surprise"]
    assert predictor("No numerals here.") == {"numerals": []}
    with pytest.raises(numeracy_jax.NumeracyError, match=r"record 1: the candidate 'many'"):
        predictor({"text": "[MASK] cats", "candidates": ["many"]})
    with pytest.raises(numeracy_jax.NumeracyError, match="has a scale word"):
        predictor({"text": "[MASK] cats", "candidates": ["5 million"], "type": "not ours"})
