"""Compares each task's loss and gradient on the accelerator with the CPU's, in float32.

    python -m benchmarks.accelerator_parity

Both get the same training batch of the bundled sample, without dropout. It prints JSON lines.
"""

import dataclasses
import json

import jax
import numpy as np

from numeracy_jax.experiments.config import read_config
from numeracy_jax.experiments.config_file import load_config
from numeracy_jax.experiments.datasets import adapt, load_datasets
from numeracy_jax.experiments.planning import plan_run
from numeracy_jax.experiments.setup import build_task, initial_params


def loss_and_gradient(task, params, batch, device, **encoder) -> tuple[float, np.ndarray]:
    config = dataclasses.replace(task.backbone.config, **encoder)
    task = type(task)(task.settings, dataclasses.replace(task.backbone, config=config), task.tagger)

    def mean_loss(params, batch):
        total, weight = task.loss(task.apply(params, batch), batch)
        return total / weight

    loss, tree = jax.jit(jax.value_and_grad(mean_loss))(*jax.device_put((params, batch), device))
    return float(loss), np.concatenate([np.ravel(x) for x in jax.tree.leaves(tree)], dtype=float)


def compare(config: str):
    settings = read_config(load_config(config))
    task, pretrained = build_task(settings)
    task, datasets = adapt(task, load_datasets(task.corpus, settings.data), settings.seed)
    params = initial_params(task, pretrained, datasets.train, settings.seed)
    plan = plan_run(task, datasets, settings)
    inputs = task, params, plan.store.collate(plan.rows[: plan.layout.rows], plan.layout)
    cpu = jax.devices("cpu")[0]
    plain_loss, plain = loss_and_gradient(*inputs, cpu, dtype="float32", backend="cpu")
    for dtype in ("float32", "bfloat16"):
        loss, gradient = loss_and_gradient(*inputs, jax.devices()[0], dtype=dtype)
        yield {
            "config": config,
            "backend": task.backbone.config.backend,
            "precision": dtype,
            "loss_error": abs(loss / plain_loss - 1),
            "gradient_error": np.linalg.norm(gradient - plain) / np.linalg.norm(plain),
        }


if __name__ == "__main__":
    for config in ("nuer.py", "jem.py", "fitb.py", "nemo.py"):
        for result in compare(config):
            print(json.dumps(result), flush=True)
