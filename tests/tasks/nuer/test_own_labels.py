import json
import re

import numpy as np
import pytest

import numeracy_jax
from numeracy_jax.data.labelled_texts import Label, LabelledText
from numeracy_jax.data.titles import Title
from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.row import Row
from numeracy_jax.inference.loading import load_tagger
from numeracy_jax.tasks.fitb.task import Fitb, FitbSettings
from numeracy_jax.tasks.jem.settings import JemSettings
from numeracy_jax.tasks.jem.task import Jem
from numeracy_jax.tasks.nuer.stock import stock_settings
from numeracy_jax.tasks.nuer.task import Nuer, NuerSettings

TEXT = "day 3 cost 7 or 9"
LABELS = ["buy/sell", "Day"]
RECORD = LabelledText(TEXT, (Label(4, 5, "Day"), Label(11, 12, "buy/sell")))


def fitted(backbone, records, **settings):
    task = Nuer(NuerSettings("own", numerals_only=True, **settings), backbone, None)
    records = task.prepare(records)
    return task.fit(records, []), records


def decoded(task, record, logits):
    [examples] = task.encode([record], training=False)
    return task.decode(record, examples, [{"logits": np.array(logits, float)}], None)


@pytest.mark.parametrize(
    ("unlabelled", "taught", "last", "scored"),
    [("other", [2, 1, 0], "OTHER", 3), ("ignore", [2, 1], "Day", 2)],
)
def test_an_unlabelled_numeral_is_other_or_ignored(backbone, unlabelled, taught, last, scored):
    task, [record] = fitted(backbone, [RECORD], unlabelled=unlabelled)
    [[example]] = task.encode([record], training=True)
    assert list(example.features["label"]) == taught
    prediction = decoded(task, record, [[0, 0, 1], [0, 1, 0], [9, 0, 1]])
    assert [numeral["type"] for numeral in prediction["numerals"]] == ["Day", "buy/sell", last]
    metrics = task.score([record], [prediction])
    assert (metrics["accuracy"], metrics["macro_f1"], metrics["numerals"]) == (100, 100, scored)


def test_letter_case_makes_no_new_label_and_an_unseen_label_is_a_miss(backbone, caplog):
    shouted = LabelledText(TEXT, (Label(4, 5, "DAY"), Label(11, 12, "Rate")))
    task, _ = fitted(backbone, [RECORD, RECORD, LabelledText(TEXT, shouted.numerals[:1])])
    assert task.types == ("OTHER", *LABELS)
    prediction = decoded(task, shouted, [[0, 0, 1], [0, 1, 0], [1, 0, 0]])
    metrics = task.score(task.prepare([shouted]), [prediction])
    assert (metrics["f1"], metrics["by_type"]["Rate"]["recall"]) == (50, 0)
    assert "labels that the model lacks" in caplog.text


def test_data_without_labels_is_refused(backbone):
    with pytest.raises(NumeracyError, match="no numeral in the training data has a label"):
        fitted(backbone, [LabelledText(TEXT)])


def test_a_stock_heads_rows_for_one_class_add_up(backbone):
    task = Nuer(stock_settings(["B-Day", "O", "I-Day"]), backbone, None)
    [numeral] = decoded(task, LabelledText("3"), np.log([[0.3, 0.4, 0.3]]))["numerals"]
    assert (numeral["type"], numeral["score"]) == ("Day", 0.6)


@pytest.fixture(scope="module")
def workdir(tiny_run, tmp_path_factory):
    path = tmp_path_factory.mktemp("own") / "posts.jsonl"
    with path.open("w") as stream:
        for price in range(10, 90):
            text = f"day {price % 9} cost {price}"
            found = zip(re.finditer(r"\d+", text), reversed(LABELS), strict=True)
            numerals = [{"start": n.start(), "end": n.end(), "role": role} for n, role in found]
            print(json.dumps({"text": text, "numerals": numerals}), file=stream)
    own = {"model.scheme": "own", "model.label_field": "role", "model.unlabelled": "ignore"}
    learning = {"train.max_steps": 40, "train.epochs": 10, "train.learning_rate": 0.02}
    return tiny_run(
        "nuer.py", {"data.path": str(path), "train.evaluate_every": 40} | own | learning
    )


def test_the_labels_reach_the_metrics_the_export_and_the_commands(workdir, numeracy, tmp_path):
    metrics = json.loads((workdir / "results.json").read_text())["test"]
    assert (list(metrics["by_type"]), metrics["accuracy"]) == (LABELS, 100)
    export, texts = tmp_path / "export", tmp_path / "texts.conll"
    assert numeracy("export", workdir, export)[0] == 0
    id2label = json.loads((export / "config.json").read_text())["id2label"]
    assert id2label == {"0": "O", "1": "buy/sell", "2": "Day"}
    texts.write_text("day\n4\ncost\n55\n")
    for command, key in [("predict", "numerals"), ("tag", "numerals"), ("extract", "quantities")]:
        _, out, errors = numeracy(command, f"--model={export}", texts)
        assert [found["type"] for found in json.loads(out)[key]] == ["Day", "buy/sell"], errors
    status, _, errors = numeracy("tag", f"--model={export}", "--scheme=paper", texts)
    assert status and "don't fold" in errors
    [day] = numeracy_jax.load(export)({"tokens": ["day", "4"]})["numerals"]
    assert (day["start"], day["type"]) == (4, "Day")


def test_the_labels_are_the_rows_of_jems_and_fitbs_tables(workdir, backbone):
    tagger = load_tagger(str(workdir), "float32")
    jem = Jem(JemSettings(), backbone, tagger)
    question = jem.parse(Row({"question": "cost", "context": "day 4 cost 55"}, "input"))
    [[example]] = jem.encode([question], training=False)
    assert jem.model.config.entities == 2
    assert [row for row in example.entities if row] == [2, 1, 1]

    fitb = Fitb(FitbSettings(), backbone, tagger)
    fitb = fitb.fit(fitb.prepare([Title("day 4 cost 55")]), [])
    query = fitb.parse(Row({"text": "day [MASK]", "type": "day"}, "input"))
    [[example]] = fitb.encode([query], training=False)
    assert (fitb.types, list(example.features["type"])) == (("OTHER", *LABELS), [2])
    with pytest.raises(NumeracyError, match="choose from OTHER, buy/sell, Day"):
        fitb.parse(Row({"text": "in [MASK]", "type": "YEAR"}, "input"))
