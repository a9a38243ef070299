import random

import numpy as np
import pytest

from numeracy_jax.data.cloze.builder import build_questions
from numeracy_jax.data.cloze.questions import ClozeQuestion
from numeracy_jax.tasks.cloze.evidence import Evidence
from numeracy_jax.tasks.cloze.features import _consistency, describe
from numeracy_jax.tasks.cloze.terms import split_terms


def words(text):
    return [term.word for term in split_terms(text)]


@pytest.mark.parametrize(
    ("article", "headline"),
    [
        ("第三季每股盈餘1.50元", "Q3 EPS 1.5元"),
        ("第3季度", "Q3"),
        ("下半年增二十五％", "H2增25%"),
        ("連十個月", "連10月"),
        ("The third injury cost $five million", "the 3rd Injured Cost $5M"),
    ],
)
def test_an_article_and_its_headline_share_terms(article, headline):
    assert words(article) == words(headline)


def test_terms_keep_their_offsets_past_abbreviations():
    text = "第三季每股盈餘1.5元，年增二十％"
    assert [text[t.start : t.end] for t in split_terms(text) if t.value] == ["三", "1.5", "二十"]


@pytest.mark.parametrize(
    ("article", "stem", "options", "expected"),
    [
        ("第三季有2款", "Q___", ("2", "3.1"), [("3.1", "FROM_WORDS"), ("2", "COPIED")]),
        ("增28%", "增___成", ("3", "9"), [("3", "IN_TENTHS"), ("9", "ABSENT")]),
        ("Up 4.6%", "___%", ("4.6", "5"), [("4.6", "COPIED"), ("5", "ROUNDED_UP")]),
        ("In 2012", "___", ("2",), [("2", "ABSENT")]),
    ],
)
def test_what_speaks_for_an_option(article, stem, options, expected):
    mentions = Evidence(ClozeQuestion(article, stem, options)).mentions
    assert [(options[m.option], m.form.name) for m in mentions] == expected


def test_a_blank_inside_a_number_yields_to_a_whole_one():
    evidence = Evidence(ClozeQuestion("Q2", "___01___ Q___", ("2",)))
    assert evidence.blanks == [len(evidence.stem) - 1]


@pytest.mark.parametrize("seed", range(30))
def test_the_true_answer_is_consistent_with_the_options_left_out(seed):
    target, *others = random.Random(seed).sample(range(1, 60), 9)
    [question] = build_questions(f"Up {target}", " and ".join(map(str, [target, *others])))
    assert _consistency(Evidence(question))[question.answer].tolist() == [1, 0, 1]


@pytest.mark.parametrize("seed", range(60))
def test_features_are_finite_for_any_text(seed):
    draw = random.Random(seed)
    bits = [
        "3",
        "-2.5",
        "1e300",
        "0",
        "十",
        "第",
        "季",
        "%",
        "成",
        " ",
        "。",
        "(",
        "tenth",
        "\n",
        "Q",
    ]
    article, left, right = ("".join(draw.choices(bits, k=draw.randrange(n))) for n in (30, 4, 4))
    options = tuple(draw.sample(["3", "3.0", "-2.5", "0", "1e300", "six"], draw.randrange(1, 6)))
    evidence = Evidence(ClozeQuestion(article, f"{left}___{right}", options))
    assert {mention.option for mention in evidence.mentions} == set(range(len(options)))
    assert np.isfinite(describe(evidence, "neighbours")).all()
