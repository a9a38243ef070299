import numpy as np
import pytest

from numeracy_jax import find_numerals
from numeracy_jax.pretrained.tokenizer import Pieces
from numeracy_jax.tasks.jem.decoding import LONGEST_ANSWER, best_answers
from numeracy_jax.tasks.jem.passage import Passage


def answers(cut, starts, ends=None, count=1, windows=None, one_numeral=False):
    """`cut` has a bar between tokens, and `starts` and `ends` give some of them a probability."""
    tokens = cut.split("|")
    text, borders = "".join(tokens), np.cumsum([0, *map(len, tokens)])
    passage = Passage(
        text, Pieces([0] * len(tokens), borders[:-1], borders[1:]), find_numerals(text)
    )

    def logs(probabilities, seen):
        return np.log([probabilities.get(index, 1e-9) for index in seen])

    scored = [
        (seen, logs(starts, seen), logs(ends or starts, seen))
        for seen in windows or [range(len(tokens))]
    ]
    found = best_answers(passage, scored, count, one_numeral)
    assert all(text[answer["start"] : answer["end"]] == answer["answer"] for answer in found)
    return found


@pytest.mark.parametrize(
    ("cut", "token", "answer", "value"),
    [
        ("it was |-|40| today", 2, "-40", -40),
        ("it was |−|12|.|5", 4, "−12.5", -12.5),
        ("pages 10|-|15", 2, "15", 15),
        ("sold| 70|,|000| seats", 1, "70,000", 70000),
        ("up| 45%.| Then", 1, "45%", 45),
        ("for| £5| each", 1, "£5", 5),
        ("人|口|为|350|万|人", 3, "350", 350),
        ("人口为350万人|。", 0, "350", 350),
        ("in|2012|theysold70000seats", 2, "70000", 70000),
        ("won by| Spain|.", 1, "Spain", None),
    ],
)
def test_an_answer_holds_a_whole_numeral_and_no_more(cut, token, answer, value):
    (found,) = answers(cut, {token: 1.0})
    assert (found["answer"], found["value"], found["score"]) == (answer, value, pytest.approx(1))


def test_the_probabilities_of_a_numerals_tokens_add_up():
    (found,) = answers(
        "-|40| or| 35", {0: 0.3, 1: 0.3, 3: 0.4}, {1: 0.5, 3: 0.5}, windows=[range(2), range(2, 4)]
    )
    assert (found["answer"], found["score"]) == ("-40", pytest.approx(0.3))


def test_an_answer_of_several_numerals_has_no_one_value():
    (found,) = answers("on| October| 16|,| 2012|.", {1: 1.0}, {4: 1.0})
    assert (found["answer"], found["value"]) == ("October 16, 2012", None)


def test_alternatives_neither_overlap_nor_repeat_nor_are_mere_punctuation():
    starts = {0: 0.1, 1: 0.2, 2: 0.4, 4: 0.3}
    found = answers("16|,| 2012| and| 2012", starts, {0: 0.1, 1: 0.1, 2: 0.6, 4: 0.2}, count=2)
    assert [(answer["answer"], answer["start"]) for answer in found] == [("2012", 4), ("16", 0)]


def test_overlapping_windows_give_an_answer_once():
    found = answers("a| 7| b| 9", {1: 0.6, 3: 0.4}, count=2, windows=[range(2), range(1, 4)])
    assert [answer["answer"] for answer in found] == ["7", "9"]


def test_a_numeral_of_more_tokens_than_an_answer_may_have():
    (found,) = answers("|".join("7" * 2 * LONGEST_ANSWER), {0: 1.0})
    assert (found["answer"], found["score"]) == ("7" * 2 * LONGEST_ANSWER, 1.0)


def test_a_window_that_cuts_a_numeral():
    (found,) = answers("1|,|234|,|567| in all", {4: 1.0}, windows=[range(2), range(2, 6)])
    assert found["value"] == 1234567


def test_a_context_without_a_word_or_a_number_gives_an_empty_answer():
    assert [(found["answer"], found["score"]) for found in answers("?|!", {0: 1.0})] == [("", 0)]


def test_one_numeral_is_preferred_only_when_asked_and_there_is_one():
    torn = "from |590|–|604", {1: 0.6, 3: 0.4}, {1: 0.3, 3: 0.7}
    assert answers(*torn)[0]["answer"] == "590–604"
    assert answers(*torn, one_numeral=True)[0]["answer"] == "604"
    assert answers("no |digits", {1: 0.9}, one_numeral=True)[0]["answer"] == "digits"


def test_an_answer_keeps_an_accent_that_its_token_lacks():
    passage = Passage("Cafe\u0301 owners", Pieces([0, 0], np.array([0, 6]), np.array([4, 12])), [])
    first = np.log([0.9, 0.1])
    assert best_answers(passage, [(range(2), first, first)], 1)[0]["answer"] == "Cafe\u0301"
