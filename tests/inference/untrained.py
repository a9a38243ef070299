"""Tasks on the fixtures' encoder, with weights that cost nothing to draw."""

import functools

import jax
import numpy as np

from numeracy_jax import find_numerals
from numeracy_jax.pretrained.backbone import load_pretrained
from numeracy_jax.tasks.task import find_task
from tests.fixtures.saved import FORMAT_1


@functools.cache
def _backbone(dtype):
    return load_pretrained(str(FORMAT_1 / "encoder"), dtype=dtype)[0]


def _without_types(texts):
    return [find_numerals(text) for text in texts]


def new_task(name, dtype="float32", **settings):
    task = find_task(name)
    return task(task.settings_type(**settings), _backbone(dtype), _without_types)


def random_params(task):
    shapes = jax.eval_shape(task.model.init, jax.random.key(0), task.example_batch())["params"]
    normal = np.random.default_rng(0).normal
    return jax.tree.map(lambda like: normal(0, 0.3, like.shape).astype(np.float32), shapes)
