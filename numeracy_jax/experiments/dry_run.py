"""Plans a run and builds its step, without training: for this machine, or for other hardware."""

import functools
from typing import Any, NamedTuple

import jax
import numpy as np

from numeracy_jax.batching.feed import Feed
from numeracy_jax.batching.packing import Plan
from numeracy_jax.experiments.config import RunSettings
from numeracy_jax.experiments.datasets import adapt, load_datasets
from numeracy_jax.experiments.planning import plan_run
from numeracy_jax.experiments.setup import build_task, loss_function
from numeracy_jax.models.batch import Params
from numeracy_jax.parallel import devices
from numeracy_jax.tasks.task import Task
from numeracy_jax.training import absent
from numeracy_jax.training.hardware import H100, TPU, Hardware, local_hardware
from numeracy_jax.training.settings import TrainSettings
from numeracy_jax.training.stacking import Stacking
from numeracy_jax.training.step import StepInputs, TrainState, train_step

TARGETS = {"h100": H100, "tpu": TPU}


class DryRun(NamedTuple):
    summary: dict[str, Any]
    program: str  # optimised HLO; for a TPU, StableHLO


def dry_run(settings: RunSettings, target: str | None = None) -> DryRun:
    """`target` is one of TARGETS, of which it takes one chip, or None for this machine's."""
    hardware = TARGETS[target] if target else local_hardware()
    chips = _chips(target)
    task, _ = build_task(settings, hardware)
    datasets = load_datasets(task.corpus, settings.data, settings.seed)
    task, datasets = adapt(task, datasets, settings.seed)
    plan = plan_run(task, datasets, settings, is_tpu=hardware is TPU)
    params = jax.eval_shape(task.model.init, jax.random.key(0), task.example_batch())["params"]
    feed = Feed(plan, settings.train.accumulation, hardware.platform == "cpu", len(chips))
    step, arguments = sharded_step(task, params, plan, feed, settings.train, hardware, chips)

    gigabytes = None
    if target == "tpu":  # its compiler comes only with a TPU's runtime
        program = jax.export.export(jax.jit(step), platforms=["tpu"])(*arguments).mlir_module()
    else:
        compiled = step.lower(*arguments).compile()
        program, gigabytes = compiled.as_text(), _peak_gigabytes(compiled.memory_analysis())

    whole_steps = len(plan.rows) / plan.layout.rows
    members = np.concatenate(plan.rows)
    summary = {
        "steps": min(plan.steps, settings.train.max_steps or plan.steps),
        "rows": plan.layout.rows,
        "row_length": plan.layout.length,
        "slots": plan.layout.slots,
        "examples_per_step": round(len(members) / max(whole_steps, 1), 1),
        "tokens_per_step": round(plan.store.lengths[members].sum() / max(whole_steps, 1)),
        "parameters": sum(value.size for value in jax.tree.leaves(params)),
        "peak_gigabytes": gigabytes,
        "devices": len(chips),
        "idle_share": round(feed.idle_share, 3),
        "precision": task.backbone.config.dtype,
    }
    return DryRun(summary, program)


def sharded_step(
    task: Task[Any, Any],
    params: Params,
    plan: Plan,
    feed: Feed,
    settings: TrainSettings,
    hardware: Hardware,
    chips: list[Any],
) -> tuple[Any, tuple[Any, ...]]:
    """The step that the trainer would run on `chips`, and the shapes of its arguments."""
    stacking = Stacking(params, hardware.platform == "cpu", task.backbone.config.dtype)
    step = functools.partial(train_step, loss_function(task), settings, stacking, feed.parts)
    stacks = jax.eval_shape(stacking.stack, params)
    batch = plan.store.collate([], plan.layout._replace(rows=feed.device_rows))
    arguments = TrainState(stacks, stacks, stacks), batch, StepInputs.of(0, 0, 0.0, False)
    shapes = jax.tree.map(
        lambda x: jax.ShapeDtypeStruct((len(chips), *x.shape), x.dtype), arguments
    )
    return devices.across_all_devices(step, chips), shapes


def _chips(target: str | None) -> list[Any]:
    if target == "h100":
        return [absent.h100()]
    if target == "tpu":  # lowering needs only a stand-in
        return jax.devices()[:1]
    return jax.devices()


def _peak_gigabytes(memory: Any) -> float:
    """Of one device. The new state takes the place of the old."""
    held = memory.argument_size_in_bytes + memory.output_size_in_bytes - memory.alias_size_in_bytes
    return round((held + memory.temp_size_in_bytes) / 1e9, 2)
