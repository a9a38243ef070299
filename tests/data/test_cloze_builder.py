import json
import logging
import random
from fractions import Fraction

import pytest
import textdistance

from numeracy_jax.data.cloze.builder import build_questions
from numeracy_jax.data.cloze.corpus import CLOZE
from numeracy_jax.data.cloze.questions import ClozeQuestion, official_layout
from numeracy_jax.data.cloze.statistics import average_difference, monge_elkan, similarities
from numeracy_jax.data.corpus import SAMPLE, assign_splits
from numeracy_jax.errors import NumeracyError
from numeracy_jax.main import main

RATES = (
    "Rates climbed to 1.986% in May. They near the 2% alert. Some reach 2.5%."
    " They rose by 0.04 points at 30 banks."
)


@pytest.fixture(autouse=True)
def restored_logging():
    """The program takes over the package's logger, which other tests read."""
    logger = logging.getLogger("numeracy_jax")
    before = logger.handlers, logger.propagate
    yield
    logger.handlers, logger.propagate = before


def write(file, records):
    file.write_text("".join(json.dumps(record) + "\n" for record in records))
    return str(file)


def test_the_posters_example():
    [question] = build_questions("Rates approach 2%", RATES)
    assert question == ClozeQuestion(RATES, "Rates approach ___%", ("0.04", "1.986", "2", "2.5"), 2)


@pytest.mark.parametrize("seed", range(40))
def test_options_are_the_closest_in_exact_arithmetic_with_ties_to_the_first(seed):
    draw = random.Random(seed)
    target, *body = (f"{draw.randrange(1, 30) / 10:g}" for _ in range(draw.randrange(4, 14)))
    questions = build_questions(f"Up {target} today", " ".join(f"Then {n} came." for n in body))
    closest = sorted(dict.fromkeys(body), key=lambda n: abs(Fraction(n) - Fraction(target)))
    expected = [(sorted(closest[:4]), closest[0])] if len(closest) >= 4 else []
    assert [(list(q.options), q.right_option) for q in questions] == expected


def test_each_whole_numeral_is_masked_once():
    stems = [q.stem for q in build_questions("Q2 of 2012 up 2.2%, or 2 ____", RATES)]
    assert stems == [
        "Q___ of 2012 up 2.2%, or 2 _",
        "Q2 of ___ up 2.2%, or 2 _",
        "Q2 of 2012 up ___%, or 2 _",
        "Q2 of 2012 up 2.2%, or ___ _",
    ]


@pytest.mark.parametrize(
    ("headline", "article", "answer"),
    [
        ("Nearly 6K reports", "It got 5,981 reports in 2 years, 3 states and 9 towns.", "5,981"),
        ("Fined $30M", "It paid $30 million after 28 days, 2 trials and 1 fire.", "30"),
        ("Wins $65K", "At 65 she won $65,000 after 2 trials and 1 appeal.", "65,000"),
        ("7 hurt", "At 8 or 9, seven people were hurt by 2 cars.", "seven"),
        ("出貨達70萬台", "第3季出貨69.5萬台，年增5%，共2款。", "69.5"),
    ],
)
def test_scales_and_words(headline, article, answer):
    assert [q.right_option for q in build_questions(headline, article)] == [answer]


def test_spellings_of_one_value_count_once():
    assert build_questions("Up 5", "It was 5, then 5.0, then five, then 6 and 7.") == []


def test_an_option_has_a_clause_for_each_whole_mention():
    article = "第3季營收1,300萬元，年增13%；毛利率3.3%。\n共3款"
    layout = official_layout(ClozeQuestion(article, "Q___", ("3", "13"), 0))
    assert layout["news_article"] == ["第3季營收1,300萬元，年增13%；毛利率3.3%。", "共3款"]
    sentences = layout["sentences_containing_the_numeral_in_answer_options"]
    assert sentences == [["第3季營收1,300萬元", "共3款"], ["年增13%"]]


def test_output_grows_in_line_with_text_that_has_no_punctuation():
    def size(repeats):
        [question] = build_questions("Up 2", "it was 1 or 2 or 3 or 4 and " * repeats)
        return len(json.dumps(official_layout(question)))

    assert size(500) < 11 * size(50)


def test_an_endless_headline_is_refused(tmp_path):
    with pytest.raises(NumeracyError, match="line 1: a headline may have at most 100"):
        CLOZE.read(write(tmp_path / "a.jsonl", [{"headline": "2 or " * 101, "article": RATES}]))


def test_built_questions_read_back_with_the_splits_that_training_deals(tmp_path, capsys):
    items = [
        {"headline": "Up 2% at 30", "article": f"{RATES}\nStory {n}."} for n in range(100, 130)
    ]
    skipped = [{"headline": "No number", "article": RATES}, {"headline": "2", "article": "2"}]
    skipped += [{"headline": None, "article": RATES}, {"headline": "2", "article": None}]
    news, built = write(tmp_path / "news.jsonl", items + skipped), str(tmp_path / "built.json")
    assert main(["numeracy", "build-cloze", news, f"--output={built}"]) == 0
    printed = capsys.readouterr().err
    assert "skipped 2 items with no numeral in the headline, and 2 with fewer" in printed
    assert "Wrote 60 questions" in printed and "Monge-Elkan" in printed

    entries = CLOZE.read(built)
    assert len({(entry.group, entry.split) for entry in entries}) == 30
    assert assign_splits(entries, built) == assign_splits(CLOZE.read(news), news)


def test_one_article_is_enough_and_its_own_split_is_kept(tmp_path, capsys):
    news = write(tmp_path / "news.jsonl", [{"headline": "2%", "article": RATES, "split": "dev"}])
    assert main(["numeracy", "build-cloze", news]) == 0
    assert [q["split"] for q in json.loads(capsys.readouterr().out)] == ["validation"]


def test_an_article_in_two_splits_is_refused(tmp_path, capsys):
    items = [{"headline": "2%", "article": RATES, "split": split} for split in ("train", "test")]
    assert main(["numeracy", "build-cloze", write(tmp_path / "news.jsonl", items)]) == 1
    assert "in both train and test" in capsys.readouterr().err


def test_the_sample_gives_questions_whose_options_are_in_the_article():
    questions = CLOZE.records(SAMPLE)
    assert len(questions) > 400
    assert all(option in q.article for q in questions for option in q.options)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"ans": 2}, "ans is 2"),
        ({"ans": None}, "bad or missing ans"),
        ({"question_stem": "Up 2"}, "has no blank"),
        ({"answer_options": []}, "answer_options is empty"),
        ({"answer_options": ["2", "many"]}, "'many' isn't a number"),
        ({"news_article": [" "]}, "news_article is empty"),
        ({"news_article": ["a", None]}, "bad or missing news_article"),
    ],
)
def test_a_bad_question_is_named(tmp_path, change, message):
    good = {"news_article": ["a", "2"], "question_stem": "___ ", "answer_options": [2, 3], "ans": 0}
    with pytest.raises(NumeracyError, match=f"questions.jsonl, line 2: .*{message}"):
        CLOZE.read(write(tmp_path / "questions.jsonl", [good, good | change]))


def test_statistics_of_a_small_case():
    question = ClozeQuestion("甲乙1，甲丙丁戊己庚辛壬4", "___", ("1", "4"), 0)
    assert average_difference(question) == 1.5
    assert list(similarities([question]).values()) == pytest.approx(
        [0, 100 / 27**0.5, 100 / 3, 100 / 3]
    )


@pytest.mark.parametrize("seed", range(5))
def test_monge_elkan_is_the_librarys_without_its_second_division(seed):
    draw = random.Random(seed)
    text, other = ("".join(draw.choices("abcdefghij", k=k)) for k in (9, 6))
    assert monge_elkan(text, other) == pytest.approx(textdistance.monge_elkan(text, other) * 9)
