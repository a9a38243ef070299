import json

import numpy as np
import pytest

from numeracy_jax.data.cloze.corpus import OPEN_CLOZE
from numeracy_jax.data.cloze.questions import ClozeQuestion
from numeracy_jax.errors import NumeracyError
from numeracy_jax.inference.loading import load_predictor
from numeracy_jax.tasks.cloze.metrics import score_open
from numeracy_jax.tasks.cloze.task import Cloze, ClozeSettings

ARTICLE = "On May 25, 2012 the town paid $47,810 for 12 buses."
PRICE = {"article": ARTICLE, "stem": "Town spends $___K"}


def write(path, records):
    path.write_text(json.dumps(records))
    return str(path)


def numeval_records(count):
    """In NumEval's layout. The stem says whether to copy a number, or to rescale another."""
    draw = np.random.default_rng(0)
    for number in range(count):
        price, buses = int(draw.integers(10_000, 99_000)), int(draw.integers(6, 90))
        news = f"On May {draw.integers(1, 29)}, 2012 the town paid ${price:,} for {buses} buses."
        asked = [
            ("Town buys ____ buses", f"Copy({buses})", buses),
            ("Town spends $____K", f"Round(Paraphrase({price:,},K),0)", str(round(price / 1000))),
        ]
        names = ("masked headline", "calculation", "ans")
        yield {"news": news, **dict(zip(names, asked[number % 2], strict=True))}


@pytest.fixture(scope="module")
def workdir(tiny_run, tmp_path_factory):
    path = write(tmp_path_factory.mktemp("numeval") / "news.json", list(numeval_records(80)))
    overrides = {"data.path": path, "model.context_tokens": 16, "train.batch_size": 2}
    return tiny_run("configs/nemo.py:open", overrides)


@pytest.fixture(scope="module")
def predictor(workdir):
    return load_predictor(workdir, "float32")


def test_it_learns_numevals_layout_and_scores_each_operation(workdir):
    test = json.loads((workdir / "results.json").read_text())["test"]
    assert test["accuracy"] > 80
    counts = {name: scores["examples"] for name, scores in test["by_operation"].items()}
    assert counts["Round"] == counts["Paraphrase"] == test["examples"] - counts["Copy"]


def test_a_prediction_shows_its_working(predictor):
    prediction = predictor(PRICE, top_k=2)
    assert 0.3 < prediction.pop("probability") <= 1
    assert prediction.pop("ranking")[1] != "48"
    assert prediction == {
        "answer": "48",
        "calculation": "Round(Paraphrase(47,810,K),0)",
        "evidence": [{"text": "47,810", "start": 31, "end": 37}],
    }


def test_options_limit_the_answer_in_any_order(predictor):
    options = [12, 47, 1000]
    one, other = predictor([PRICE | {"options": order} for order in (options, options[::-1])])
    assert (one["answer"], one["index"]) == ("47", 1)
    assert one["calculation"] == "Floor(Paraphrase(47,810,K),0)"
    assert one["probabilities"] == pytest.approx(other["probabilities"][::-1], abs=1e-5)
    assert sum(one["probabilities"]) == pytest.approx(1, abs=1e-4)


def test_a_number_far_past_the_encoders_length_is_found(predictor):
    article = "It rained on the town. " * 300 + ARTICLE
    [evidence] = predictor(PRICE | {"article": article})["evidence"]
    assert article[evidence["start"] : evidence["end"]] == "47,810"


@pytest.mark.parametrize("article", ["Nothing to count here.", "\u200b", "9" * 400])
def test_without_a_usable_number_the_answer_says_that_it_is_a_guess(predictor, article):
    prediction = predictor(PRICE | {"article": article})
    assert prediction["calculation"] == f"Guess({prediction['answer']})"
    assert prediction["evidence"] == []


def test_a_table_may_leave_some_options_empty(workdir, numeracy, tmp_path):
    lines = ["Article,Stem,Options", *(f'"{ARTICLE}",Town spends $___K,{o}' for o in ("", "[47]"))]
    (tmp_path / "in.csv").write_text("\n".join(lines))
    arguments = f"--model={workdir}", "--precision=float32", tmp_path / "in.csv"
    status, output, _ = numeracy("predict", *arguments)
    assert status == 0
    assert [json.loads(line)["answer"] for line in output.splitlines()] == ["48", "47"]


@pytest.mark.parametrize(
    ("record", "target"),
    [
        ({"article": ARTICLE, "headline": "Town buys 12 buses"}, "12"),
        (PRICE | {"ans": 47.8}, "47.8"),
        (PRICE | {"options": ["12", "48"], "ans": 1}, "48"),
        ({"news": "After 9/11", "masked headline": "____ ", "ans": "9/11"}, "9/11"),
    ],
)
def test_every_layout_gives_open_questions(tmp_path, record, target):
    [question] = OPEN_CLOZE.records(write(tmp_path / "one.json", [record]))
    assert (question.target, question.options) == (target, ())


def test_an_answer_that_is_no_number_is_refused(tmp_path):
    with pytest.raises(NumeracyError, match=r"one\.json.*'many' isn't a number"):
        OPEN_CLOZE.records(write(tmp_path / "one.json", [PRICE | {"ans": "many"}]))


def test_only_the_solver_does_without_options(predictor):
    with pytest.raises(NumeracyError, match=r"needs model\.kind=solver"):
        Cloze(ClozeSettings(hide_options=True), predictor.task.backbone, None)


def test_accuracy_goes_by_value_and_exact_match_by_spelling():
    labels = [("1,200", "Add(Trans(two),1198)"), ("3", "Trans(three)"), ("5", "")]
    questions = [ClozeQuestion("", "", (), None, *label) for label in labels]
    assert score_open(questions, [{"answer": answer} for answer in ("1200", "4", "5")]) == {
        "accuracy": pytest.approx(200 / 3),
        "exact_match": pytest.approx(100 / 3),
        "by_operation": {
            "Add": {"accuracy": 100, "examples": 1},
            "Trans": {"accuracy": 50, "examples": 2},
        },
    }


@pytest.mark.parametrize("answer", ["$48", "48K", "48%"])
def test_an_answer_with_more_than_its_number_is_refused(tmp_path, answer):
    with pytest.raises(NumeracyError, match=r"one\.json.*put all but its number in the stem"):
        OPEN_CLOZE.records(write(tmp_path / "one.json", [PRICE | {"ans": answer}]))
