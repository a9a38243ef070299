"""The program that an accelerator gets: run on the CPU beside the plain one, and lowered."""

import dataclasses
import functools
import re

import jax
import numpy as np
import pytest
from jax._src.cudnn import fused_attention_stablehlo

from numeracy_jax.batching.examples import ExampleStore
from numeracy_jax.batching.feed import Feed
from numeracy_jax.batching.packing import plan_training
from numeracy_jax.experiments.dry_run import sharded_step
from numeracy_jax.experiments.setup import loss_function
from numeracy_jax.parallel import devices
from numeracy_jax.training.hardware import H100, TPU
from numeracy_jax.training.settings import TrainSettings
from numeracy_jax.training.stacking import Stacking
from numeracy_jax.training.step import StepInputs, TrainState, train_step
from tests.inference.untrained import VARIANTS, fitted, random_params

SETTINGS = TrainSettings(head_rate_factor=3.0)


def prepared(name, dtype, backend, settings=None, **encoder):
    """A task on two layers, since the last has its own path, with a plan for it."""
    task, records = fitted(name, dtype, settings or {}, backend)
    config = dataclasses.replace(task.backbone.config, layers=2, heads=1, **encoder)
    task = type(task)(task.settings, dataclasses.replace(task.backbone, config=config), task.tagger)
    store = ExampleStore(example for each in task.encode(records[:12], True) for example in each)
    plan = plan_training(store, [np.arange(len(store))], 6, seed=0, is_tpu=True)
    return task, plan


@functools.cache
def stepped(name, dtype, backend, parts=1):
    """The loss, Adam's first moment (a tenth of the clipped gradient), and the weights' change."""
    task, plan = prepared(name, dtype, backend, dropout=0.1 if parts == 1 else 0.0)
    params = random_params(task)
    stacking = Stacking(params, backend == "cpu", dtype)
    stacks = stacking.stack(params)
    zeros = jax.tree.map(np.zeros_like, stacks)
    step = functools.partial(train_step, loss_function(task), SETTINGS, stacking, parts)
    batch = plan.store.collate(plan.rows[:2], plan.layout._replace(rows=2))
    arguments = TrainState(stacks, zeros, zeros), batch, StepInputs.of(0, 0, 0.01, False)
    state, report = devices.first_replica(
        devices.across_all_devices(step)(*devices.to_each(arguments))
    )
    change = jax.tree.map(np.subtract, stacking.unstack(state.params), params)
    return report.loss, stacking.unstack(state.mu), change


def flat(tree):
    return np.concatenate([leaf.ravel() for leaf in jax.tree.leaves(tree)])


@pytest.mark.parametrize(("name", "parts"), [("jem", 1), ("fitb", 2)])
def test_in_float32_the_step_is_the_cpus(name, parts):
    loss, moment, change = stepped(name, "float32", "xla", parts)
    plain_loss, plain_moment, plain_change = stepped(name, "float32", "cpu", parts)
    assert loss == pytest.approx(plain_loss, rel=1e-5)
    np.testing.assert_allclose(flat(moment), flat(plain_moment), rtol=1e-3, atol=1e-7)
    has_gradient = np.abs(flat(plain_moment)) > 1e-5  # or Adam's direction is rounding noise
    assert has_gradient.mean() > 0.1
    np.testing.assert_allclose(
        flat(change)[has_gradient], flat(plain_change)[has_gradient], atol=1e-4
    )


@pytest.mark.parametrize("backend", ["xla", "cudnn"])
def test_in_bfloat16_the_step_is_close(backend, monkeypatch):
    fused, calls = jax.nn.dot_product_attention, []

    def on_the_cpu(*arrays, mask, implementation):  # JAX's reference for cuDNN's kernel
        calls.append((implementation, *(x.dtype.name for x in arrays)))
        return fused(*arrays, mask=mask, implementation="xla")

    monkeypatch.setattr(jax.nn, "dot_product_attention", on_the_cpu)
    loss, moment, _ = stepped("jem", "bfloat16", backend)
    plain_loss, plain_moment, _ = stepped("jem", "float32", "cpu", 1)
    assert set(calls) == ({("cudnn", *["bfloat16"] * 3)} if backend == "cudnn" else set())
    assert loss == pytest.approx(plain_loss, rel=0.01)
    error = np.linalg.norm(flat(moment) - flat(plain_moment))
    assert 0 < error < 0.05 * np.linalg.norm(flat(plain_moment))


def lowered(task, plan, hardware, platform):
    params = random_params(task)
    feed = Feed(plan, 1, is_cpu=False, device_count=1)
    step, shapes = sharded_step(task, params, plan, feed, SETTINGS, hardware, jax.devices()[:1])
    return jax.jit(step).trace(*shapes).lower(lowering_platforms=(platform,)).as_text()


def products(program):
    return [line for line in program.splitlines() if "stablehlo.dot_general" in line]


@pytest.fixture
def cudnn(monkeypatch):
    """Lowering asks which cuDNN is installed, and needs no more of it."""
    monkeypatch.setattr(fused_attention_stablehlo, "check_cudnn_version", lambda: 90800)


@pytest.mark.parametrize(("name", "settings"), VARIANTS, ids=str)
def test_every_step_lowers_for_a_tpu_and_for_cuda(name, settings, cudnn):
    task, plan = prepared(name, "bfloat16", "xla", settings)
    assert products(lowered(task, plan, TPU, "tpu"))
    predict = jax.jit(task.apply).trace(random_params(task), task.example_batch())
    assert products(predict.lower(lowering_platforms=("tpu",)).as_text())

    task, plan = prepared(name, "bfloat16", "cudnn", settings)
    is_fused = "__cudnn$fmha" in lowered(task, plan, H100, "cuda")
    assert is_fused == task.runs_encoder(task.settings)


def test_attention_dropout_rules_out_cudnn(cudnn):
    task, plan = prepared("nuer", "bfloat16", "cudnn", attention_dropout=0.1)
    assert "cudnn" not in lowered(task, plan, H100, "cuda")


def test_the_encoders_products_are_all_bfloat16_and_one_gives_query_key_and_value():
    task, plan = prepared("nuer", "bfloat16", "xla")
    found, width = products(lowered(task, plan, TPU, "tpu")), task.backbone.config.width
    assert len([line for line in found if "f32" in line]) == 3  # the head's, in both passes
    assert any(re.search(rf"-> tensor<\d+x{3 * width}xbf16>", line) for line in found)


@pytest.mark.parametrize(("name", "settings"), [("jem", {}), ("cloze", {"kind": "nemo"})])
def test_float32_products_ask_for_full_precision(name, settings):
    task, plan = prepared(name, "float32", "xla", settings)
    found = products(lowered(task, plan, TPU, "tpu"))
    assert found
    assert [line for line in found if "HIGHEST, HIGHEST" not in line] == []
