import dataclasses
import functools
import json
import tracemalloc
import typing

import jax
import numpy as np
import pytest

from numeracy_jax.batching.examples import ExampleStore, Layout
from numeracy_jax.data.cloze.corpus import CLOZE
from numeracy_jax.data.cloze.questions import ClozeQuestion
from numeracy_jax.data.corpus import SAMPLE
from numeracy_jax.errors import NumeracyError
from numeracy_jax.experiments.config import read_config
from numeracy_jax.experiments.config_file import load_config
from numeracy_jax.formats.row import Row
from numeracy_jax.inference.loading import load_predictor
from numeracy_jax.inference.saved_model import write_model
from numeracy_jax.pretrained.backbone import load_pretrained
from numeracy_jax.tasks.cloze.task import Cloze, ClozeSettings, Kind
from tests.inference.untrained import new_task, random_params

KINDS = [kind for kind in typing.get_args(Kind) if kind != "solver"]  # it has its own tests
WHOLE_RUN = {"train.max_steps": 0, "train.epochs": 2, "train.head_rate_factor": 40.0}
SEATS = ClozeQuestion(
    "It sold 70 seats in 3 hours. It had 12 left.", "___ seats sold, all ___", ("12", "3", "70"), 2
)

sample_questions = functools.cache(lambda: CLOZE.records(SAMPLE))


@pytest.fixture(scope="module")
def nemo(tmp_path_factory):
    """Untrained, since compiling its training step is slow and other tests do that."""
    folder, untrained = tmp_path_factory.mktemp("nemo"), new_task("cloze", kind="nemo")
    write_model(folder, untrained, random_params(untrained), {"config": {"tagger": ""}})
    return load_predictor(folder, "float32")


@pytest.fixture(scope="module")
def task(tiny_encoder):
    backbone, _ = load_pretrained(tiny_encoder)
    return lambda **settings: Cloze(ClozeSettings(**settings), backbone, None)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_learns_and_ignores_option_order_and_its_neighbours(task, kind):
    cloze = task(kind=kind, context_tokens=8)
    turned = dataclasses.replace(SEATS, options=SEATS.options[::-1], answer=0)
    questions = [SEATS, *sample_questions()[:2], turned]
    examples = [example for [example] in cloze.encode(questions, training=True)]
    store, rows = ExampleStore(examples), [[0, 1, 2, 3]]
    batch = store.collate(rows, Layout(1, store.lengths.sum() + 3, store.read_counts.sum() + 1))

    @jax.jit
    @functools.partial(jax.value_and_grad, has_aux=True)
    def step(params):
        outputs = cloze.model.apply(params, batch)
        return cloze.loss(outputs, batch)[0], outputs["log_probability"]

    draw = np.random.default_rng(0)
    shapes = jax.eval_shape(cloze.model.init, jax.random.key(0), batch)
    params = jax.tree.map(lambda leaf: draw.normal(0, 0.2, leaf.shape).astype("f"), shapes)
    (before, outputs), grads = jax.device_get(step(params))
    rate = 0.02 / sum(np.square(grad).sum() for grad in jax.tree.leaves(grads)) ** 0.5
    (after, _), _ = step(jax.tree.map(lambda value, grad: value - rate * grad, params, grads))
    assert after < before

    first, *_, last = (
        cloze.decode(questions[n], [examples[n]], [{"log_probability": outputs[at]}], None)
        for n, at in store.slots_of(rows)
    )
    assert last["probabilities"][::-1] == pytest.approx(first["probabilities"], abs=1e-5)
    assert sum(first["probabilities"]) == pytest.approx(1, abs=1e-4)
    assert len(set(first["probabilities"])) > 1


def test_the_features_learn_the_sample(tiny_run):
    workdir = tiny_run("configs/nemo.py", {"model.kind": "features"} | WHOLE_RUN)
    results = json.loads((workdir / "results.json").read_text())
    assert results["test"]["accuracy"] > 70


@pytest.mark.parametrize("options", [[7], ["70", "70", 3.5, "six", "９", "1" * 40]])
def test_any_number_of_options_in_either_layout(nemo, options):
    official = {"news_article": ["70"], "question_stem": "___ ", "answer_options": options}
    prediction = nemo(official, top_k=1)
    assert len(prediction["probabilities"]) == len(options)
    assert sum(prediction["probabilities"]) == pytest.approx(1, abs=1e-4)
    assert [prediction["answer"]] == prediction["ranking"] == [str(options[prediction["index"]])]


def encoded(task, article, stem="___ seats", options=("7",)):
    [[example]] = task.encode([ClozeQuestion(article, stem, options, 0)], training=True)
    return example


def test_a_long_sentence_is_read_around_its_mention_and_the_rest_is_counted(task):
    nemo = task(context_tokens=3)
    example = encoded(nemo, "a b c d 7 e f g")
    assert example.ids[-4:-1] == nemo.tokenizer.ids(["d 7 e"])[0]
    assert example.note == 5


def test_the_aligner_reads_at_each_mention_and_at_the_blank(task):
    aligner = task(kind="aligner", context_tokens=6)
    example = encoded(aligner, "a b 9 c " + "d " * 400 + "7 e", options=("7", "9"))
    ids = np.array(example.ids)
    assert ids[example.reads].tolist() == aligner.tokenizer.ids(["9 7"])[0]
    assert set(ids[example.reads - example.features["to_blank"]]) == {aligner.tokenizer.mask}
    assert example.features["is_answer"].tolist() == [False, True]


def test_the_aligners_memory_is_not_tokens_times_mentions(task):
    aligner = task(kind="aligner")
    tracemalloc.start()
    encoded(aligner, "7 a b c " * 1000)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 30e6


def test_the_rule_takes_the_longest_shared_run_and_then_the_first(task):
    article, options = "We sold 4 cars, 7 seats and 9 seats. We sold 8 seats.", ("4", "7", "8", "9")
    merits = encoded(task(kind="longest_run"), article, "sold ___ seats", options).features["merit"]
    assert [options[at] for at in np.argsort(-merits)] == ["8", "4", "7", "9"]


def test_a_model_of_options_refuses_an_open_question(task):
    with pytest.raises(NumeracyError, match=r"no options: only a model such as nemo\.py:open"):
        task().parse(Row({"article": "7", "stem": "___"}, "input"))


def test_a_stem_too_long_for_the_encoder_is_refused(task):
    with pytest.raises(NumeracyError, match="takes 301 tokens, and this encoder allows 252"):
        encoded(task(), "7", "a " * 300 + "___")


@pytest.mark.parametrize(
    "preset", ["small", "paper", "best", "aligner", "open_best", "open_chinese"]
)
def test_presets_are_valid(preset):
    assert read_config(load_config(f"configs/nemo.py:{preset}")).task == "cloze"
