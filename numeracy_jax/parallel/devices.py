"""The one module that knows that steps are sharded with pmap."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import flax.jax_utils
import jax
import numpy as np

Tree = TypeVar("Tree")

_AXIS = "devices"


def across_all_devices(step: Callable[..., Any], devices: Sequence[Any] | None = None) -> Any:
    """Shards a training step over every host's devices. Its first argument is donated."""
    return jax.pmap(step, _AXIS, donate_argnums=0, devices=devices)


def across_local_devices(step: Callable[..., Any]) -> Any:
    """Shards a step over this host's devices, so that hosts can take unequal numbers of steps."""
    return jax.pmap(step, devices=jax.local_devices())


def compiled(step: Any, *arguments: Any) -> Callable[..., Any]:
    """A sharded step, compiled now and never again."""
    executable = step.lower(*arguments).compile()
    # An executable refuses one host's share of the arrays. The step finds it in its cache, but
    # on a single host would compile anew for the state that its first call returns.
    return step if jax.process_count() > 1 else executable


def total(tree: Tree) -> Tree:
    """The sum over all devices, within a step."""
    return jax.lax.psum(tree, _AXIS) if jax.lax.axis_size(_AXIS) > 1 else tree


def index() -> jax.Array | int:
    """Which device this is, within a step."""
    return jax.lax.axis_index(_AXIS) if jax.lax.axis_size(_AXIS) > 1 else 0


def replicate(tree: Tree) -> Tree:
    return flax.jax_utils.replicate(tree, jax.local_devices())


def first_replica(tree: Tree) -> Tree:
    """NumPy arrays. On a CPU they are views, whose memory no step reuses while they live."""
    return jax.tree.map(lambda x: np.asarray(x.addressable_data(0))[0, ...], tree)


def to_each(tree: Tree) -> Tree:
    """The same small values for each local device."""
    count = jax.local_device_count()
    return jax.tree.map(lambda x: np.asarray(x)[None].repeat(count, 0), tree)


def split_rows(batch: Tree) -> Tree:
    """Deals a host's rows out to its devices."""
    count = jax.local_device_count()
    return jax.tree.map(lambda x: x.reshape(count, -1, *x.shape[1:]), batch)


def join_rows(outputs: Tree) -> Tree:
    return jax.tree.map(lambda x: np.asarray(x).reshape(-1, *x.shape[2:]), outputs)
