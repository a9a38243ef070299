import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from numeracy_jax.data.questions import Answer, Question
from numeracy_jax.tasks.jem.metrics import first_new_number, score_abstention, score_answers

PARTS = ["The", "a", "an", "than", "1,000", "1000", "3.5", "$", "€", "-", "–", "%", " ", " ", "\n"]
ANSWERS = st.lists(st.sampled_from(PARTS), max_size=6).map("".join)


def normalised(answer):
    """SQuAD's rules, a character at a time: an article is a whole run of letters and digits."""
    kept, run = "", ""
    for character in answer.lower() + " ":
        if character.isalnum():
            run += character
        elif character not in string.punctuation:
            kept, run = kept + (" " if run in ("a", "an", "the") else run) + character, ""
    return kept.split()


def f1(guess, truth):
    unmatched = list(truth)
    for word in guess:
        if word in unmatched:
            unmatched.remove(word)
    if not (shared := len(truth) - len(unmatched)):
        return 0
    precision, recall = shared / len(guess), shared / len(truth)
    return 2 * precision * recall / (precision + recall)


def asked(*truths):
    return Question("", "", tuple(Answer(truth, 0) for truth in truths))


@settings(max_examples=200, deadline=None)
@given(ANSWERS, st.lists(ANSWERS, min_size=1, max_size=3))
def test_scores_match_an_independent_implementation(guess, truths):
    scores = score_answers([asked(*truths)], [guess])
    del scores["value_match"]
    assert scores == {
        "exact_match": 100 * any(normalised(guess) == normalised(truth) for truth in truths),
        "f1": pytest.approx(100 * max(f1(normalised(guess), normalised(t)) for t in truths)),
    }


def test_scores_are_averaged_over_questions():
    questions = [asked("$1,000"), asked("7", "7 old mills"), asked("€5"), asked("12")]
    scores = score_answers(questions, ["the 1000", "old mills", "5", ""])
    assert (scores["exact_match"], scores["f1"]) == (25, pytest.approx((100 + 80) / 4))


@pytest.mark.parametrize(
    ("guess", "truth", "is_same"),
    [
        ("the 1990s", "1990", False),
        ("3.5 million", "3,500,000", True),
        ("twelve", "12", True),
        ("45 percent", "45%", True),
        ("$1.2bn", "1,200 million dollars", True),
        ("about 70 mills", "70", True),
        ("March 6, 2019", "6 March 2019", True),
        ("The Thames", "thames", True),
        ("3.5", "35", False),
        ("-40", "40", False),
        ("3.5", "3.5 million", False),
        ("5 km", "5 miles", False),
        ("5 mills", "5 farms", False),
        ("over 5", "under 5", False),
        ("May 1990", "June 1990", False),
        ("5 to 10", "5", False),
    ],
)
def test_value_match_compares_what_is_stated(guess, truth, is_same):
    for one, other in ((guess, truth), (truth, guess)):
        assert score_answers([asked(other)], [one])["value_match"] == 100 * is_same


def test_only_an_abstention_suits_an_unanswerable_question():
    questions = [asked(), asked(), asked("7"), asked("7")]
    scores = score_answers(questions, [None, "7", None, "7"])
    assert scores == {"exact_match": 50, "f1": 50, "value_match": 50}


@settings(max_examples=50, deadline=None)
@given(*[st.lists(st.sampled_from([0, 0.2, 0.7, 1]), min_size=1, max_size=5)] * 2)
def test_the_auc_is_the_share_of_pairs_in_the_right_order(answerable, unanswerable):
    questions = [asked("7")] * len(answerable) + [asked()] * len(unanswerable)
    predictions = [{"answer": "7", "no_answer": doubt} for doubt in answerable + unanswerable]
    pairs = [(low < high) + (low == high) / 2 for low in answerable for high in unanswerable]
    assert score_abstention(questions, predictions) == {
        "answerable_exact_match": 100,
        "unanswerable_exact_match": 0,
        "no_answer_auc": pytest.approx(sum(pairs) / len(pairs)),
    }


def test_the_rule_skips_numbers_in_the_question():
    assert first_new_number(Question("How many in 1990?", "In 1990, 1,200.5 of 7.")) == "1,200.5"
