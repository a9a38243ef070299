"""One training step, as a pure function."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, Float, Int

from numeracy_jax.models.batch import Batch, Params
from numeracy_jax.parallel import devices
from numeracy_jax.training.settings import TrainSettings

Scalar = Float[Array, ""]
LossFunction = Callable[[Params, Batch, Array], tuple[Scalar, Scalar]]  # gives a sum and a weight

_ADAM = optax.scale_by_adam(b1=0.9, b2=0.999, eps=1e-7)  # the paper's section 3


class TrainState(NamedTuple):
    params: Params
    mu: Params  # Adam's moments
    nu: Params


class StepInputs(NamedTuple):
    """What varies between steps and runs. As arguments, they let runs share one compilation."""

    seed: Int[Array, ""]
    step: Int[Array, ""]
    learning_rate: Scalar
    wants_to_stop: Int[Array, ""]


class Report(NamedTuple):
    loss: Scalar
    gradient_norm: Scalar
    must_stop: Int[Array, ""]  # every host sees this at the same step


def learning_rate(settings: TrainSettings, step: int, steps: int) -> float:
    warmup = int(settings.warmup * steps)
    return settings.learning_rate * min(
        (step + 1) / (warmup + 1), (steps - step) / (steps - warmup)
    )


def train_step(
    loss: LossFunction,
    settings: TrainSettings,
    parts: int,  # in which the batch's rows are taken
    state: TrainState,
    batch: Batch,
    inputs: StepInputs,
) -> tuple[TrainState, Report]:
    key = jax.random.fold_in(jax.random.key(inputs.seed), inputs.step)
    key = jax.random.fold_in(key, devices.index())
    sums = _accumulate(loss, parts, state.params, batch, key)
    ((loss_sum, weight), grads), must_stop = devices.total((sums, inputs.wants_to_stop))

    weight = jnp.maximum(weight, 1)
    norm = optax.tree.norm(grads) / weight
    scale = settings.clip_norm / jnp.maximum(norm, settings.clip_norm) / weight
    moments = optax.ScaleByAdamState(inputs.step, state.mu, state.nu)
    updates, moments = _ADAM.update(optax.tree.scale(scale, grads), moments)

    def updated(path: tuple[Any, ...], value: Array, update: Array) -> Array:
        factor = 1.0 if path[0].key == "encoder" else settings.head_rate_factor
        decay = settings.weight_decay if path[-1].key == "kernel" else 0.0
        return value - inputs.learning_rate * factor * (update + decay * value)

    params = jax.tree.map_with_path(updated, state.params, updates)
    return TrainState(params, moments.mu, moments.nu), Report(loss_sum / weight, norm, must_stop)


def _accumulate(
    loss: LossFunction, parts: int, params: Params, batch: Batch, key: Array
) -> tuple[tuple[Scalar, Scalar], Params]:
    gradient = jax.value_and_grad(loss, has_aux=True)
    if parts == 1:
        return gradient(params, batch, key)

    def add_part(sums: Any, part: tuple[Batch, Array]) -> tuple[Any, None]:
        return optax.tree.add(sums, gradient(params, *part)), None

    divided = jax.tree.map(lambda x: x.reshape(parts, -1, *x.shape[1:]), batch)
    zeros = optax.tree.zeros_like(jax.eval_shape(gradient, params, batch, key))
    return jax.lax.scan(add_part, zeros, (divided, jax.random.split(key, parts)))[0]
