import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from numeracy_jax.data.questions import Answer, Question
from numeracy_jax.tasks.jem.metrics import first_new_number, score_answers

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
    assert score_answers([asked(*truths)], [guess]) == {
        "exact_match": 100 * any(normalised(guess) == normalised(truth) for truth in truths),
        "f1": pytest.approx(100 * max(f1(normalised(guess), normalised(t)) for t in truths)),
    }


def test_scores_are_averaged_over_questions():
    questions = [asked("$1,000"), asked("7", "7 old mills"), asked("€5"), asked("12")]
    scores = score_answers(questions, ["the 1000", "old mills", "5", ""])
    assert scores == {"exact_match": 25, "f1": pytest.approx((100 + 80) / 4)}


def test_the_rule_skips_numbers_in_the_question():
    assert first_new_number(Question("How many in 1990?", "In 1990, 1,200.5 of 7.")) == "1,200.5"
