import pytest

from numeracy_jax.data.labelled_texts import Label, LabelledText
from numeracy_jax.tasks.nuer.metrics import score_types

TEXT = "1990 1991 -5 7 8 a million IV"


def guess(text, kind, score=1.0):
    start = TEXT.index(text)
    return {"text": text, "start": start, "end": start + len(text), "type": kind, "score": score}


def label(text, kind):
    return Label(TEXT.index(text), TEXT.index(text) + len(text), kind)


def test_each_numeral_counts_once():
    labels = [("1990", "YEAR"), ("1991", "YEAR"), ("5", "SIZE"), ("7", "MONEY"), ("IV", "COUNT")]
    found = [
        guess("1990", "YEAR"),
        guess("1991", "COUNT"),
        guess("-5", "SIZE"),  # wider than its label
        guess("7", "OTHER"),  # right, in seven classes
        guess("8", "COUNT"),  # wrong, since unlabelled digits are OTHER
        guess("a million", "COUNT"),  # not judged
    ]
    text = LabelledText(TEXT, tuple(label(*pair) for pair in labels))
    metrics = score_types([text], [found], "paper")
    totals = [metrics[name] for name in ("numerals", "precision", "recall", "f1", "accuracy")]
    assert totals == [6, 50, 50, 50, 50]
    year = {"precision": 100, "recall": 50, "f1": pytest.approx(200 / 3), "support": 2}
    assert metrics["by_type"]["YEAR"] == year
    cells = {(a, b) for a, row in metrics["confusion"].items() for b, n in row.items() if n}
    right = {(kind, kind) for kind in ("YEAR", "SIZE", "OTHER")}
    assert cells == right | {("YEAR", "COUNT"), ("OTHER", "COUNT"), ("COUNT", "OTHER")}


def test_thirteen_types_are_also_scored_as_the_papers_six():
    text = LabelledText(TEXT, (label("7", "ORDINAL"), label("8", "MONEY")))
    metrics = score_types([text], [[guess("7", "COUNT", 0.35), guess("8", "MONEY", 0.95)]], "full")
    assert (metrics["f1"], metrics["six_type_f1"]) == (50, 100)
    assert metrics["calibration_error"] == pytest.approx((35 + 5) / 2)


def test_texts_without_numerals_score_zero():
    assert score_types([LabelledText("none")], [[]], "paper")["f1"] == 0
