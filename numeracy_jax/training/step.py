"""One training step, as a pure function."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, Float, Int

from numeracy_jax.models.batch import Batch, Params
from numeracy_jax.parallel import devices
from numeracy_jax.training.settings import TrainSettings
from numeracy_jax.training.stacking import Stacking, Stacks

Scalar = Float[Array, ""]
LossFunction = Callable[[Params, Batch, Array], tuple[Scalar, Scalar]]  # gives a sum and a weight


class TrainState(NamedTuple):
    params: Stacks
    mu: Stacks  # Adam's moments
    nu: Stacks


class StepInputs(NamedTuple):
    """What varies between steps and runs. As arguments, they let runs share one compilation."""

    seed: Int[Array, ""]
    step: Int[Array, ""]
    learning_rate: Scalar
    wants_to_save: Int[Array, ""]

    @classmethod
    def of(cls, seed: int, step: int, learning_rate: float, wants_to_save: bool) -> "StepInputs":
        values: Any = (
            np.uint32(seed),
            np.int32(step),
            np.float32(learning_rate),
            np.int32(wants_to_save),
        )
        return cls(*values)


class Report(NamedTuple):
    loss: Scalar
    gradient_norm: Scalar
    must_save: Int[Array, ""]  # every host sees this at the same step


def learning_rate(settings: TrainSettings, step: int, steps: int) -> float:
    warmup = int(settings.warmup * steps)
    rise, fall = (step + 1) / (warmup + 1), (steps - step) / (steps - warmup)
    return settings.learning_rate * min(rise, fall)


def train_step(
    loss: LossFunction,
    settings: TrainSettings,
    stacking: Stacking,
    parts: int,  # in which the batch's rows are taken
    state: TrainState,
    batch: Batch,
    inputs: StepInputs,
) -> tuple[TrainState, Report]:
    key = jax.random.fold_in(jax.random.key(inputs.seed), inputs.step)
    key = jax.random.fold_in(key, devices.index())
    weights = stacking.for_loss(state.params)

    def gradient(rows: Batch, key: Array) -> tuple[tuple[Scalar, Scalar], Stacks]:
        sums, grads = jax.value_and_grad(loss, has_aux=True)(weights, rows, key)
        return sums, stacking.stack_gradients(grads)

    sums = _accumulate(gradient, parts, batch, key)
    ((loss_sum, weight), grads), must_save = devices.total((sums, inputs.wants_to_save))

    weight = jnp.where(weight > 0, weight, 1)
    norm = optax.tree.norm(grads) / weight
    # One factor clips the sums and makes them means. Optax's clipping costs a CPU another pass.
    factor = settings.clip_norm / jnp.maximum(norm, settings.clip_norm) / weight
    optimizer = _optimizer(settings, stacking, inputs.learning_rate, factor)
    optimizer_state = optax.tree.set(
        optimizer.init(state.params), count=inputs.step, mu=state.mu, nu=state.nu
    )
    updates, optimizer_state = optimizer.update(grads, optimizer_state, state.params)
    params: Any = optax.apply_updates(state.params, updates)
    mu, nu = (optax.tree.get(optimizer_state, name) for name in ("mu", "nu"))
    return TrainState(params, mu, nu), Report(loss_sum / weight, norm, must_save)


def _optimizer(
    settings: TrainSettings, stacking: Stacking, rate: Scalar, gradient_factor: Scalar
) -> optax.GradientTransformation:
    decays = [group.decays for group in stacking.groups]
    is_head = [group.is_head for group in stacking.groups]
    return optax.chain(
        optax.scale(gradient_factor),
        optax.adamw(rate, eps=1e-7, weight_decay=settings.weight_decay, mask=decays),  # section 3
        optax.masked(optax.scale(settings.head_rate_factor), is_head),
    )


def _accumulate(
    gradient: Callable[[Batch, Array], Any], parts: int, batch: Batch, key: Array
) -> Any:
    if parts == 1:
        return gradient(batch, key)

    def add_part(sums: Any, part: tuple[Batch, Array]) -> tuple[Any, None]:
        return optax.tree.add(sums, gradient(*part)), None

    divided = jax.tree.map(lambda x: x.reshape(parts, -1, *x.shape[1:]), batch)
    zeros = optax.tree.zeros_like(jax.eval_shape(gradient, batch, key))
    return jax.lax.scan(add_part, zeros, (divided, jax.random.split(key, parts)))[0]
