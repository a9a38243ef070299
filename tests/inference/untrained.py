"""Tasks on the fixtures' encoder, with weights that cost nothing to draw."""

import functools
import typing

import jax
import numpy as np

from numeracy_jax import find_numerals
from numeracy_jax.pretrained.backbone import load_pretrained
from numeracy_jax.tasks.cloze import task as cloze
from numeracy_jax.tasks.task import find_task
from tests.fixtures.saved import FORMAT_1

DATA = {"nuer": "texts", "jem": "questions", "fitb": "texts", "cloze": "cloze"}
# The rule multiplies no matrices.
_CLOZE_KINDS = [kind for kind in typing.get_args(cloze.Kind) if kind != "longest_run"]
VARIANTS = [
    ("nuer", {}),
    ("jem", {}),
    ("jem", {"word_clues": True, "value_clues": True, "answer_type": True}),
    ("fitb", {"mode": "baseline"}),
    ("fitb", {"mode": "type_given"}),
    ("fitb", {"mode": "masked_text_only", "head": "open"}),
    *(("cloze", {"kind": kind}) for kind in _CLOZE_KINDS),
]


@functools.cache
def _backbone(dtype, backend):
    return load_pretrained(str(FORMAT_1 / "encoder"), dtype=dtype, backend=backend)[0]


def _without_types(texts):
    return [find_numerals(text) for text in texts]


def new_task(name, dtype="float32", backend="cpu", **settings):
    task = find_task(name)
    return task(task.settings_type(**settings), _backbone(dtype, backend), _without_types)


def fitted(name, dtype, settings, backend="cpu"):
    task = new_task(name, dtype, backend, **settings)
    records = task.corpus.records(str(FORMAT_1 / f"{DATA[name]}.jsonl"), "train")
    records = task.prepare(records)
    return task.fit(records, []), records


def random_params(task):
    shapes = jax.eval_shape(task.model.init, jax.random.key(0), task.example_batch())["params"]
    normal = np.random.default_rng(0).normal
    return jax.tree.map(lambda like: normal(0, 0.3, like.shape).astype(np.float32), shapes)
