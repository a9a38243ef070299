"""Builds what a config describes: its task, the first weights and the loss."""

from typing import Any

import jax
from flax import traverse_util
from jaxtyping import Array

from numeracy_jax.experiments.config import RunSettings
from numeracy_jax.experiments.init_from import load_encoder
from numeracy_jax.inference.loading import load_tagger
from numeracy_jax.models.batch import Batch, Params
from numeracy_jax.pretrained.backbone import empty_backbone
from numeracy_jax.tasks.task import Loss, Task
from numeracy_jax.training.hardware import Hardware, local_hardware
from numeracy_jax.training.step import LossFunction


def build_task(
    settings: RunSettings, hardware: Hardware | None = None
) -> tuple[Task[Any, Any], Params]:
    """The task, not yet fitted to its data, and its encoder's pretrained weights."""
    task_type, hardware = settings.task_type, hardware or local_hardware()
    options = {
        "dtype": hardware.dtype(settings.precision),
        "backend": hardware.backend,
        "dropout": settings.train.dropout,
        "attention_dropout": settings.train.attention_dropout,
    }
    if task_type.runs_encoder(settings.task_settings):
        backbone, params = load_encoder(settings.encoder, bool(settings.init_from), **options)
    else:
        backbone, params = empty_backbone(**options), {}
    tagger = load_tagger(settings.tagger, settings.precision, accelerated=True)
    return task_type(settings.task_settings, backbone, tagger), params


def initial_params(
    task: Task[Any, Any], pretrained: Params, records: list[Any], seed: int
) -> Params:
    """Pretrained weights where there are any, and random ones elsewhere."""
    known = traverse_util.flatten_dict({"encoder": pretrained})

    def draw(key: Array, batch: Batch) -> dict[tuple[str, ...], Array | None]:
        drawn = traverse_util.flatten_dict(task.model.init(key, batch)["params"])
        # What isn't returned is never computed.
        return {path: None if path in known else value for path, value in drawn.items()}

    drawn = jax.device_get(jax.jit(draw)(jax.random.key(seed), task.example_batch()))
    params = {path: known.get(path, value) for path, value in drawn.items()}
    return task.initialise(traverse_util.unflatten_dict(params), records)


def loss_function(task: Task[Any, Any]) -> LossFunction:
    def loss(params: Params, batch: Batch, key: Array) -> Loss:
        return task.loss(task.apply(params, batch, key), batch)

    return loss
