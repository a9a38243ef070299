import dataclasses
import json

import numpy as np
import pytest

from numeracy_jax import find_numerals
from numeracy_jax.distil import texts as tagger_data
from numeracy_jax.distil.calibration import calibrate
from numeracy_jax.distil.fingerprint import step_folder
from numeracy_jax.distil.recipe import Recipe, distil
from numeracy_jax.distil.students import Student
from numeracy_jax.distil.written import written_sentences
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
    quick, brief = dataclasses.replace(Recipe.quick, epochs=6), TrainSettings(1, max_steps=2)
    recipe = Recipe(teacher, tiny_encoder, quick, brief, brief, brief, written_copies=1)
    scores = distil(*sources, tmp_path / "work", recipe)
    assert scores["sample test"]["accuracy"] > 50  # the commonest type has under 30%
    [[numeral]] = load_tagger(str(tmp_path / "work" / "tagger"))(["It opened in 1987."])
    assert numeral.type == "YEAR"


def test_a_step_has_another_folder_when_anything_that_it_reads_changes(tmp_path):
    def folder(weight=0.0, rate=1e-3, text="a"):
        student = Student({"word": np.full(3, weight)}, None, TrainSettings(learning_rate=rate))
        return step_folder(tmp_path, "quick", student, [text])

    assert folder() == folder()
    assert len({folder(), folder(weight=1.0), folder(rate=2e-3), folder(text="b")}) == 4


def test_written_sentences_label_whole_numerals_and_keep_a_pattern_in_one_split():
    entries = list(written_sentences())
    for record, _, _ in entries:
        numerals = find_numerals(record.text)
        for start, end, _ in record.numerals:
            assert any(n.start <= start and end <= n.end for n in numerals), record.text
    assert len({(e.group, e.split) for e in entries}) == len({e.group for e in entries}) > 150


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
