import json

import numpy as np
import pytest

from numeracy_jax import find_numerals
from numeracy_jax.distil import texts as tagger_data
from numeracy_jax.distil.calibration import calibrate
from numeracy_jax.distil.recipe import Recipe, distil
from numeracy_jax.inference.loading import load_tagger
from numeracy_jax.models.probabilities import softmax
from numeracy_jax.tagger import quantised
from numeracy_jax.tagger.lexicon import END, PAD, REACH, SPECIALS, START, Lexicon
from numeracy_jax.training.settings import TrainSettings


@pytest.fixture
def sources(tmp_path, monkeypatch):
    def article(title, context):
        return {"title": title, "paragraphs": [{"context": context, "qas": []}]}

    monkeypatch.setattr(tagger_data, "squad_splits", lambda: {"Seen": "train", "Unseen": "test"})
    (squad := tmp_path / "squad").mkdir()
    articles = [article("Seen", "It has 4 doors. No more."), article("Unseen", "It has 5 legs.")]
    (squad / "a.json").write_text(json.dumps({"data": articles}))
    (squad / "b.jsonl").write_text(
        '{"text": "7 days", "numerals": [[0, 1, "DURATION"]], "split": "train"}'
    )
    rows = [("12 ways to cook", "train"), ("TOP 10 films", "train"), ("Top 9 films", "test")]
    (titles := tmp_path / "titles.csv").write_text("text,split\n" + "\n".join(map(",".join, rows)))
    return str(squad), [str(titles)]


def test_no_held_out_text_or_its_near_duplicate_is_learned_from(sources):
    assert tagger_data.gather_tagger_data(*sources).unlabelled == [
        "12 ways to cook",
        "It has 4 doors.",
    ]


def test_the_whole_recipe_gives_a_tagger_that_has_learned(sources, tiny_encoder, tmp_path):
    teacher = {"encoder": tiny_encoder, "train.max_steps": 2}
    recipe = Recipe(teacher, tiny_encoder, quick_epochs=6, careful=TrainSettings(1, max_steps=2))
    scores = distil(*sources, tmp_path / "work", recipe)
    assert scores["sample test"]["accuracy"] > 50  # the commonest type has under 30%
    [[numeral]] = load_tagger(str(tmp_path / "work" / "tagger"))(["It opened in 1987."])
    assert numeral.type == "YEAR"


def test_a_window_holds_its_own_text_only():
    lexicon = Lexicon([*SPECIALS, "1", "2", "a", "##a"])
    texts = ["a 1", "no numeral", "2aa"]
    [(ids, marks)] = lexicon.read(texts, [find_numerals(text) for text in texts]).windows()
    assert [row[row != PAD].tolist() for row in ids] == [[START, 7, 5, END], [START, 6, 7, 8, END]]
    assert ids[:, REACH].tolist() == [5, 6]
    assert marks[:, REACH].tolist() == [1, 3]


def test_quantised_weights_are_close_even_from_a_transposed_view():
    values = np.random.default_rng(0).normal(size=(64, 200)).T
    params = {"word": values + 3, "dense": {"kernel": values, "bias": values[0]}}
    restored = quantised.restore(quantised.quantise(params))
    assert (restored["word"] - params["word"]).std() < 0.12
    np.testing.assert_allclose(restored["dense"]["kernel"], values, atol=0.02)
    np.testing.assert_allclose(restored["dense"]["bias"], values[0], atol=1e-6)


def test_calibration_recovers_the_true_temperatures():
    random = np.random.default_rng(0)
    truth = random.normal(size=(400, 13)) * 3
    fitted = calibrate(2 * truth, random.normal(size=truth.shape), softmax(truth), doubt=0.8)
    assert (fitted.alone, fitted.together) == (0.5, (0.5, 0.05))
