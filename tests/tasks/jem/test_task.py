import re

import msgspec
import numpy as np
import pytest

from numeracy_jax import Numeral, find_numerals
from numeracy_jax.batching.examples import ExampleStore, Layout
from numeracy_jax.data.corpus import SAMPLE
from numeracy_jax.data.questions import QUESTIONS, Answer, Question
from numeracy_jax.errors import NumeracyError
from numeracy_jax.tasks.jem.expected_type import wording
from numeracy_jax.tasks.jem.task import Jem, JemSettings


def everything_is_a_year(texts):
    found = msgspec.to_builtins([find_numerals(text) for text in texts])
    return [[Numeral(**numeral | {"type": "YEAR"}) for numeral in own] for own in found]


def jem(backbone, **settings):
    return Jem(JemSettings(**settings), backbone, everything_is_a_year)


def asking_for(answer, context):
    return Question("what in 12?", context, (Answer(answer, context.index(answer)),))


def answered_by_its_targets(task, record, top_k=None):
    [examples] = task.encode([record], training=True)
    outputs = [
        {end: np.where(example.features[f"is_{end}"], 0.0, -20.0) for end in ("start", "end")}
        for example in examples
    ]
    return task.decode(record, examples, outputs, top_k)


@pytest.mark.parametrize(
    "settings", [{}, {"max_length": 64}, {"context": "sentence"}, {"read": "numeral_sentences"}]
)
def test_the_targets_decode_to_the_answers(backbone, settings):
    task = jem(backbone, **settings)
    records = task.prepare(QUESTIONS.records(SAMPLE, "test")[:60])
    # An answer can't end inside a token, as the 7 of "7th" may.
    records = [r for r in records if not r.context[r.answers[0].end :][:1].isalpha()]
    predictions = [answered_by_its_targets(task, record) for record in records]
    assert task.score(records, predictions)["exact_match"] == 100


@pytest.mark.parametrize("before", [0, 45, 52, 700, 2000])
def test_an_answer_is_found_anywhere_in_a_long_context(backbone, before):
    record = asking_for("1,234.5", "the " * before + "1,234.5" + " the" * (2000 - before))
    found = answered_by_its_targets(jem(backbone, max_length=64), record)
    assert (found["answer"], found["start"], found["value"]) == ("1,234.5", 4 * before, 1234.5)


def test_windows_fit_the_encoder_and_those_without_the_answer_point_at_the_start(backbone):
    [examples] = jem(backbone).encode([asking_for("7", "7" + " the" * 900)], training=True)
    assert max(len(example.ids) for example in examples) <= backbone.config.max_length
    targets = [example.reads[example.features["is_start"]].item() for example in examples]
    assert targets[0] > 0 and set(targets[1:]) == {0}


def test_entities_mark_every_numeral_and_say_nothing_of_the_answer(backbone):
    task, context = jem(backbone), "it was 34. then it was 56."
    [one], [other] = task.encode([asking_for(n, context) for n in ("34", "56")], training=True)
    digits = backbone.tokenizer.ids(["12 34 56"])[0]
    expected = [task.types.index("YEAR") * (token in digits) for token in one.ids]
    assert one.entities.tolist() == other.entities.tolist() == expected


def test_the_baseline_has_no_entity_table(backbone):
    assert [jem(backbone, entities=on).model.config.entities for on in (True, False)] == [6, 0]


def test_a_sign_stays_with_its_number_and_alternatives_differ(backbone):
    found = answered_by_its_targets(jem(backbone), asking_for("40", "it was -40 or 7 or 7"), 3)
    assert (found["answer"], found["value"], found["type"]) == ("-40", -40, "YEAR")
    assert len({answer["answer"] for answer in [found, *found["alternatives"]]}) == 3


def test_a_context_without_tokens_gives_an_empty_answer(backbone):
    assert answered_by_its_targets(jem(backbone), Question("when?", "\u200b"))["answer"] == ""


def test_a_question_too_long_for_the_encoder_is_refused(backbone):
    with pytest.raises(NumeracyError, match="this encoder allows 224"):
        list(jem(backbone).encode([Question("the " * 300, "7")], training=False))


def clues_by_text(task, question, context):
    """Each clue at the first token of each of the context's words."""
    [[example]] = task.encode([Question(question, context)], training=False)
    pieces, rows = example.note.passage.pieces, example.features["clues"][1:].tolist()
    words = re.finditer(r"[\w,]*\w", context)
    return {word[0]: rows[pieces.covering(*word.span())[0]] for word in words}


def test_word_clues_point_at_the_questions_words_their_neighbours_and_their_sentence(backbone):
    context = "Floods closed the bridges in 1902. " + "Nothing else happened then. " * 4 + "By 77."
    clues = clues_by_text(jem(backbone, word_clues=True), "When was the BRIDGE closed?", context)
    match, nearby, sentence = zip(*(clues[word] for word in ("bridges", "1902", "77")), strict=True)
    assert match[0] > 0 and match[1:] == (0, 0)
    assert nearby[1] > nearby[2] == 0
    assert sentence[0] == sentence[1] > sentence[2] == 0


def test_value_clues_give_the_magnitude_and_the_rank(backbone):
    context = "from 0 to 45 and 1,200 or 3 million or 999999999999"
    clues = clues_by_text(jem(backbone, value_clues=True), "what?", context)
    expected = {"from": [0, 0], "0": [1, 2], "45": [3, 1], "1,200": [5, 1], "3": [8, 1]}
    assert clues.items() >= (expected | {"999999999999": [9, 3]}).items()


def test_clues_say_nothing_of_the_answer_and_follow_the_windows(backbone):
    context = "it was 34. " + "the " * 90 + "then it was 56 in 12."
    task = jem(backbone, word_clues=True, value_clues=True, max_length=64)
    one, other = task.encode([asking_for(n, context) for n in ("34", "56")], training=True)
    [[whole]] = jem(backbone, word_clues=True, value_clues=True).encode(
        [asking_for("34", context)], training=True
    )
    assert len(one) > 1
    for window, twin in zip(one, other, strict=True):
        expected = whole.features["clues"][1:][window.note.seen].tolist()
        assert (
            window.features["clues"][1:].tolist() == twin.features["clues"][1:].tolist() == expected
        )


@pytest.mark.parametrize("context", ["\u200b", "?!", "...7"])
def test_clues_suit_a_context_with_few_words(backbone, context):
    task = jem(backbone, word_clues=True, value_clues=True)
    [[example]] = task.encode([Question("when?", context)], training=False)
    assert example.features["clues"].shape == (len(example.reads), 5)


def test_an_excerpt_has_the_answers_sentence_and_one_beside_it(backbone):
    context, answer = "One ran. Two ran. It was 7. Four ran. Five ran.", Answer("7", 25)
    asked = [Question(question, context, (answer,)) for question in ("when?", "which?")]
    train, excerpts = jem(backbone, pretrain_context="excerpt").select(asked, asked, [])
    assert train == asked
    assert {each.context for each in excerpts} == {"Two ran. It was 7.", "It was 7. Four ran."}
    assert all(each.context[each.answers[0].answer_start] == "7" for each in excerpts)


@pytest.mark.parametrize("answer", ["$500", "45%"])
def test_the_answers_type_is_taught_only_where_the_answer_is(backbone, answer):
    task = jem(backbone, answer_type=True, max_length=64)
    [examples] = task.encode([asking_for(answer, "$500 or 45%" + " the" * 80)], training=True)
    held, missed = (
        [e.features["type"][e.features[end]].item() for end in ("is_start", "is_end")]
        for e in (examples[0], examples[-1])
    )
    assert (held, missed) == ([task.types.index("YEAR")] * 2, [-1, -1])

    batch = ExampleStore(examples[:1]).collate([[0]], Layout(1, 64, 64))
    outputs = {"start": -2.0, "end": -4.0, "type_fit": -8.0}
    assert task.loss(outputs, batch) == (3 + 2, 1)


def test_punctuation_is_never_a_match(backbone):
    task = jem(backbone, word_clues=True)
    [[example]] = task.encode([Question("the end?", "(the.")], training=False)
    assert (example.features["clues"][1:, 0] > 0).tolist() == [False, True, False]


PROSE = (
    "The town is old. It had 12 mills. The river is wide and slow. By 1900 all were gone. The end."
)


def context_read(task, record, training=False):
    [[example]] = task.encode([record], training)
    return [example.ids[at] for at in example.reads[1:]]


def test_only_the_sentences_with_numerals_are_read(backbone):
    task = jem(backbone, read="numeral_sentences")
    kept, whole, plain = backbone.tokenizer.ids(
        ["It had 12 mills. By 1900 all were gone.", PROSE, "The town is old."]
    )
    record = asking_for("1900", PROSE)
    assert context_read(task, record) == context_read(task, record, training=True) == kept
    assert answered_by_its_targets(task, record)["start"] == PROSE.index("1900")
    assert context_read(task, asking_for("river", PROSE), training=True) == whole
    assert context_read(task, asking_for("old", "The town is old.")) == plain


def test_no_answer_spans_a_sentence_that_was_not_read(backbone):
    task, record = jem(backbone, read="numeral_sentences"), asking_for("12", PROSE)
    [examples] = task.encode([record], training=False)
    slots = np.arange(len(examples[0].reads))
    outputs = [{"start": -1.0 * slots, "end": 1.0 * (slots - slots[-1])}]
    assert "river" not in task.decode(record, examples, outputs, None)["answer"]


@pytest.mark.parametrize(("answer", "read"), [("12", "numeral_sentences"), ("river", "all")])
def test_whole_contexts_are_read_unless_the_answers_are_numerals(backbone, answer, read):
    task = jem(backbone, read="numeral_sentences")
    assert task.fit([asking_for(answer, PROSE)], []).settings.read == read
    assert (task.settings.read, task.settings.answers) == ("numeral_sentences", "auto")


@pytest.mark.parametrize(("answer", "reads_words"), [("12", False), ("nine", True)])
def test_numerals_in_words_are_read_if_answers_are_in_words(backbone, answer, reads_words):
    record = asking_for(answer, "It had 12 mills. The end. It had nine.")
    task = jem(backbone, read="numeral_sentences").fit([record], [])
    [expected] = backbone.tokenizer.ids(["It had 12 mills." + " It had nine." * reads_words])
    assert context_read(task, record) == expected


def test_an_unanswerable_question_teaches_the_model_to_abstain(backbone):
    records = [asking_for("12", PROSE), Question("how many moons?", PROSE * 9)]
    task = jem(backbone, read="numeral_sentences", max_length=64).fit(records, [])
    answered, abstained = (answered_by_its_targets(task, record, top_k=2) for record in records)
    assert (answered["answer"], answered["no_answer"]) == ("12", 0)
    assert (abstained["answer"], abstained["value"], abstained["no_answer"]) == (None, None, 1)
    assert answered.keys() == abstained.keys()
    assert abstained["alternatives"][0]["answer"] in PROSE


@pytest.mark.parametrize("settings", [{}, {"no_answer": True, "no_answer_threshold": 1.0}])
def test_a_model_answers_unless_it_may_abstain(backbone, settings):
    assert answered_by_its_targets(jem(backbone, **settings), Question("?", "7"))["answer"] == "7"


def test_one_window_with_the_answer_outweighs_those_without(backbone):
    task = jem(backbone, no_answer=True, max_length=64)
    assert answered_by_its_targets(task, asking_for("7", "the " * 200 + "7"))["answer"] == "7"


def test_mismatched_questions_come_from_training_and_never_meet_their_answer(backbone):
    train = QUESTIONS.records(SAMPLE, "train")
    task = jem(backbone, mismatched=0.3)
    selected, _ = task.select(train, [], [])
    added = selected[len(train) :]
    assert selected[: len(train)] == train and 0.2 < len(added) / len(train) < 0.33
    assert {each.context for each in added} <= {each.context for each in train}
    assert not any(each.answers or each.true_answer in each.context for each in added)
    assert task.fit(selected, []).settings.no_answer and not task.fit(train, []).settings.no_answer


def test_a_types_embedding_can_start_from_its_words(backbone):
    task = jem(backbone, entity_start="words")
    words = np.random.default_rng(0).normal(size=(backbone.config.vocab_size, 4))
    params = task.initialise({"encoder": {"embeddings": {"word": words}}}, [])
    table = params["encoder"]["embeddings"]["entity"]
    [ids] = backbone.tokenizer.ids(["year when"])
    assert len(table) == len(task.types) - 1
    np.testing.assert_allclose(table[task.types.index("YEAR") - 1], words[ids].mean(0))


def test_the_expected_type_starts_from_what_each_wording_asked_for(backbone):
    def by_length(texts):
        found = msgspec.to_builtins([find_numerals(text) for text in texts])
        kinds = {4: "YEAR", 2: "COUNT"}
        return [[Numeral(**n | {"type": kinds[len(n["text"])]}) for n in own] for own in found]

    context = "In 1817 it had 12 mills."
    asked = {"when was it?": Answer("1817", 3), "how many mills?": Answer("12", 15)}
    records = [Question(text, context, (answer,)) for text, answer in asked.items()] * 20
    task = Jem(JemSettings(expected_type=True), backbone, by_length)
    odds = task.initialise({}, records)["expected_type"]
    year, count, other = map(task.types.index, ("YEAR", "COUNT", "OTHER"))
    when, how_many = (odds[wording(text)] for text in asked)
    assert when[year] > 0 > max(when[count], when[other])
    assert how_many[count] > 0 > max(how_many[year], how_many[other])
