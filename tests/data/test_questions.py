import json

import pytest

from numeracy_jax.data.corpus import SAMPLE
from numeracy_jax.data.labels import squad_splits
from numeracy_jax.data.questions import QUESTIONS, Answer, Question, narrow_to_sentence
from numeracy_jax.errors import NumeracyError

CONTEXT = "Founded in 1817 it has 7 mills."
ASKED = {"question": "When?", "context": CONTEXT}
YEAR = {"text": "1817", "answer_start": 11}
COLUMNS = {"text": ["1817"], "answer_start": [11]}


def squad(*answers, title="Mills", context=CONTEXT):
    qas = [{"id": "q1", "question": "When?", "answers": [answer]} for answer in answers]
    return {"data": [{"title": title, "paragraphs": [{"context": context, "qas": qas}]}]}


def cell(value):
    return '"' + json.dumps(value).replace('"', '""') + '"'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("squad.json", squad(YEAR)),
        ("pretty.json", json.dumps(squad(YEAR), indent=2)),
        ("articles.jsonl", squad(YEAR)["data"][0]),
        ("flat.jsonl", ASKED | {"answers": [YEAR]}),
        ("hugging_face.jsonl", ASKED | {"answers": COLUMNS}),
        ("offset.jsonl", ASKED | {"answer": "1817", "answer_start": 11.0}),
        ("number.jsonl", ASKED | {"answer": 1817}),
        ("floats.jsonl", ASKED | {"answer": 1817.0}),
        ("table.csv", f"Question,Context,Answer,Answer Start\nWhen?,{CONTEXT},1817, 11"),
        ("blank.csv", f"question;context;answer;answer_start\nWhen?;{CONTEXT};1817 ;"),
        ("cells.csv", f"question,context,Answers\nWhen?,{CONTEXT},{cell(COLUMNS)}"),
    ],
)
def test_each_layout_gives_the_same_question(write, name, content):
    expected = Question("When?", CONTEXT, (Answer("1817", 11),))
    assert QUESTIONS.records(write(name, content)) == [expected]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (squad(YEAR | {"answer_start": 12}), "'q1': the answer '1817' isn't at offset 12"),
        (ASKED | {"answer": "Founded", "answer_start": -len(CONTEXT)}, "isn't at offset -31"),
        (ASKED | {"answer": "1817", "answer_start": "soon"}, "bad or missing answer_start"),
        (ASKED | {"answer": "7", "context": "7 of 7"}, "occurs 2 times: give answer_start"),
        (ASKED | {"answer": "1818"}, "isn't in the context"),
        (ASKED | {"answer": ""}, "if there is none, set is_impossible to true"),
        (ASKED | {"answer": "", "is_impossible": "perhaps"}, "bad or missing is_impossible"),
        (ASKED | {"answers": {"text": ["1817"]}}, "missing required field `answer_start`"),
        (ASKED | {"answers": COLUMNS | {"answer_start": []}}, "as many of answer_start as of text"),
        (ASKED | {"answer": "1817", "question": " "}, "is empty"),
        (ASKED, "no field 'answer'"),
        ({"article": {}, "questions": []}, "no field 'text'"),
        ({"article": {"text": CONTEXT}, "questions": ["When?"]}, "bad or missing questions"),
        ({"data": [{"title": "Mills"}]}, "bad or missing SQuAD data"),
    ],
)
def test_a_bad_record_is_placed_and_explained(write, record, message):
    with pytest.raises(NumeracyError, match=f"bad.jsonl, line 2: .*{message}"):
        QUESTIONS.read(write("bad.jsonl", ASKED | {"answer": "1817"}, record))


def test_only_squads_own_articles_are_cut_down_to_numeric_answers(write):
    answers = YEAR, {"text": "7 mills", "answer_start": 23}
    title, split = next(iter(squad_splits().items()))
    theirs = QUESTIONS.read(write("theirs.json", squad(*answers, title=title)))
    assert [(entry.record.answers[0].text, entry.split) for entry in theirs] == [("1817", split)]
    assert len(QUESTIONS.read(write("own.json", squad(*answers)))) == 2


def test_an_answer_inside_a_longer_numeral_moves_to_a_whole_one(write):
    [question] = QUESTIONS.records(write("squad.json", squad({"text": "7", "answer_start": 14})))
    assert question.answers == (Answer("7", 23),)


@pytest.mark.parametrize(
    ("answer", "longer"),
    [
        *(("12", longer) for longer in ("2012", "12.5", "1,120", "3.12", "12,000")),
        *[("12 games", "2012 games"), ("art", "party"), ("five", "twenty-five"), ("三", "三十")],
    ],
)
def test_an_answer_is_never_found_inside_a_longer_number_or_word(write, answer, longer):
    record = {"question": "What?", "context": f"It had {longer} then", "answer": answer}
    with pytest.raises(NumeracyError, match="only part of a longer number or word"):
        QUESTIONS.read(write("inside.jsonl", record))
    record["context"] += f" ({answer})."
    [question] = QUESTIONS.records(write("both.jsonl", record))
    assert question.answers == (Answer(answer, record["context"].rindex(answer)),)


@pytest.mark.parametrize("context", ["-12 degrees", "the 12th", "$12.", "共12款", "10-12"])
def test_an_answer_may_touch_a_sign_or_a_unit(write, context):
    record = {"question": "What?", "context": context, "answer": 12, "answer_start": float("nan")}
    assert QUESTIONS.records(write("a.jsonl", record))[0].answers[0].end == context.index("12") + 2


def test_half_an_emoji_is_replaced(write):
    [question] = QUESTIONS.records(write("cut.json", squad(YEAR, context=CONTEXT + "\ud83d")))
    assert question.context == CONTEXT + "\ufffd"


def test_a_sentence_context_keeps_its_answer():
    context = "It is old. Dr. Lee paid 3.5 dollars. It is shut."
    narrowed = narrow_to_sentence(Question("Price?", context, (Answer("3.5", 24),)))
    assert narrowed == Question("Price?", "Dr. Lee paid 3.5 dollars.", (Answer("3.5", 13),))


def test_the_sample_has_five_questions_an_item():
    assert len(QUESTIONS.read(SAMPLE)) == 5 * 400


PLACEHOLDER = {"text": "", "answer_start": -1}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("flat.jsonl", ASKED | {"answers": []}),
        ("hugging_face.jsonl", ASKED | {"answers": {"text": [], "answer_start": []}}),
        ("marked.jsonl", ASKED | {"is_impossible": True}),
        ("placeholder.jsonl", ASKED | {"is_impossible": True, "answers": [PLACEHOLDER]}),
        ("table.csv", f"question,context,answer,is_impossible\nWhen?,{CONTEXT},,TRUE"),
    ],
)
def test_each_layout_can_say_that_there_is_no_answer(write, name, content):
    assert QUESTIONS.records(write(name, content)) == [Question("When?", CONTEXT)]


def test_squad_2_is_read_whole(write):
    content = squad({"text": "mills", "answer_start": 25}, title=next(iter(squad_splits())))
    qas = content["data"][0]["paragraphs"][0]["qas"]
    qas[0]["is_impossible"] = False
    qas.append({"question": "Why?", "answers": [], "is_impossible": True})
    assert [len(q.answers) for q in QUESTIONS.records(write("squad.json", content))] == [1, 0]


def test_in_squads_layout_the_mark_decides_and_is_needed(write):
    def read(**fields):
        paragraph = {"context": CONTEXT, "qas": [{"question": "When?", **fields}]}
        return QUESTIONS.records(write("squad.json", {"paragraphs": [paragraph]}))

    decoy = {"text": "mills", "answer_start": 25}
    unanswered = [Question("When?", CONTEXT)]
    assert read(is_impossible=True) == read(is_impossible=True, answers=[decoy]) == unanswered
    with pytest.raises(NumeracyError, match=r"line 1: .* has no answers"):
        read()
