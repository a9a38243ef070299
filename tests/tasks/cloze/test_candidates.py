import math
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from numeracy_jax.data.cloze.questions import ClozeQuestion, answer_key
from numeracy_jax.tasks.cloze.solver.labels import right_candidates
from numeracy_jax.tasks.cloze.solver.proposals import Proposals

DATELINE = "(Mar 3, 2014 9:05 AM) "


def candidates(article, stem, options=()):
    return Proposals(ClozeQuestion(article, stem, options), False, False).candidates


@pytest.mark.parametrize(
    ("article", "stem", "answer", "calculation"),
    [
        ("It holds 1,250 seats.", "Hall has ___ seats", "1,250", "Copy(1,250)"),
        ("A report on 9/11 came out.", "___ report is out", "9/11", "Copy(9/11)"),
        ("Seven were hurt.", "___ hurt", "7", "Trans(Seven)"),
        ("It is her third win.", "A ___rd win", "3", "Trans(third)"),
        ("A dozen got out.", "___ escape", "12", "Trans(A dozen)"),
        ("It cost $6,400.", "A $___K bill", "6.4", "Paraphrase(6,400,K)"),
        ("It cost $47,810.", "A $___K bill", "48", "Round(Paraphrase(47,810,K),0)"),
        ("It cost $47,810.", "A $___K bill", "47", "Floor(Paraphrase(47,810,K),0)"),
        ("It cost $2.5 million.", "A $___M bill", "2.5", "Copy(2.5)"),
        ("It cost $500 million.", "A $___B bill", "0.5", "Paraphrase(Scale(500,M),B)"),
        ("It had 3 dozen.", "It had ___", "36", "Scale(3,12)"),
        ("Four men and 3 women died.", "___ die", "7", "Add(Trans(Four),3)"),
        ("Of 2,300 seats, 1,100 sold.", "___ unsold", "1,200", "Subtract(2,300, 1,100)"),
        (DATELINE + "It shut in 1998.", "Open after ___ years", "16", "Subtract(2014,1998)"),
        ("It took two decades.", "Done after ___ years", "20", "Multiply(Trans(two),10)"),
        ("Only 36% agree.", "___% disagree", "64", "Subtract(100,36)"),
        ("Some 26% smoke.", "1 in ___ smoke", "4", "Round(Divide(100,26),0)"),
        ("Some 3 of 12 smoke.", "___% smoke", "25", "Multiply(Divide(3,12),100)"),
        ("It sank in 1545.", "A ___th-century wreck", "16", "Ceil(Divide(1545,100),0)"),
        ("It began in 1905.", "Born in '___", "05", "Subtract(1905,1900)"),
        ("Ann and Bo won.", "___ win", "2", "Guess(2)"),
        ("營收成長28%。", "營收增___成", "3", "Round(Paraphrase(28,成),0)"),
        ("第三季獲利創高。", "Q___獲利創高", "3", "Trans(三)"),
    ],
)
def test_each_operation_is_proposed(article, stem, answer, calculation):
    proposed = {(c.answer, c.derivation.calculation) for c in candidates(article, stem)}
    assert (answer, calculation) in proposed


OPERATIONS = {
    "Copy": lambda x: x,
    "Guess": lambda x: x,
    "Add": lambda x, y: x + y,
    "Subtract": lambda x, y: x - y,
    "Multiply": lambda x, y: x * y,
    "Divide": lambda x, y: x / y,
    "Scale": lambda x, scale: x * scale,
    "Paraphrase": lambda x, scale: x / scale,
    "Round": lambda x, places: round(round(x, 9), places),
    "Floor": lambda x, places: math.floor(x * 10**places + 1e-7) / 10**places,
    "Ceil": lambda x, places: math.ceil(x),
    "K": 1e3,
    "M": 1e6,
    "B": 1e9,
}
NUMBERS = st.integers(0, 3000) | st.integers(0, 10**8) | st.integers(1, 9999).map(lambda n: n / 100)
PHRASES = ["{} cars", "${}", "{}%", "in {}", "{} years", "{} months", "-{} points", "{} of"]
PHRASES += ["${} million", "{} billion cars"]
STEMS = ["___ cars", "$___K", "$___M", "___%", "1 in ___", "___ years", "the ___th", "the '___s"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.builds(str.format, st.sampled_from(PHRASES), NUMBERS), min_size=1, max_size=6),
    st.sampled_from(STEMS),
)
def test_a_calculation_gives_its_answer_from_its_evidence(phrases, stem):
    article = f"{DATELINE}We saw {' and '.join(phrases)}."
    for answer, _, derivation in candidates(article, stem):
        program = re.sub(r"(?<![\d.])0(?=\d)", "", derivation.calculation)  # the 05 of the dateline
        assert eval(program, dict(OPERATIONS)) == pytest.approx(float(answer.replace(",", "")))
        for operand in derivation.operands:
            assert article[operand.start : operand.end] == operand.text
            assert operand.text in derivation.calculation


def test_the_candidates_grow_no_faster_than_the_article():
    short, long = (" ".join(f"{n} cars," for n in range(100, 100 + count)) for count in (50, 200))
    assert len(candidates(long, "___ cars")) < 4.5 * len(candidates(short, "___ cars"))


def test_with_options_each_has_a_candidate_and_nothing_else_does():
    proposed = candidates("Four men and 3 women died at 11.", "___ die", ("3", "7.0", "99"))
    assert {candidate.answer for candidate in proposed} == {"3", "7.0", "99"}
    assert "Add(Trans(Four),3)" in [c.derivation.calculation for c in proposed if c.answer == "7.0"]


@pytest.mark.parametrize(
    ("target", "calculation", "expected"),
    [
        ("7", "", ["Copy(7)"]),
        ("7", "Add(Trans(four),3)", ["Add(Trans(Four),3)"]),
        ("10", "", ["Add(3,7)"]),
        ("123", "", []),
    ],
)
def test_a_given_calculation_picks_among_the_ways_to_an_answer(target, calculation, expected):
    question = ClozeQuestion(
        "Four men and 3 women took 7 cars.", "___", (), None, target, calculation
    )
    proposed = candidates(question.article, question.stem)
    pairs = zip(proposed, right_candidates(proposed, question), strict=True)
    assert [each.derivation.calculation for each, is_right in pairs if is_right] == expected


def test_answers_are_compared_by_value_unless_they_are_names():
    assert answer_key("1,200") == answer_key("1200.0")
    assert answer_key("9/11") not in (answer_key("9"), answer_key("9/12"))


def test_a_share_too_small_to_divide_by_is_left_out():
    assert not any(c.derivation.operands for c in candidates("Just 1e-320% do.", "1 in ___ do"))
