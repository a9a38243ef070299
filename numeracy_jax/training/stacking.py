"""Stacks weights of one shape, so that an accelerator updates them with one kernel.

BERT-base has 200 weights in ten stacks. Each kernel costs a launch, and each of a step's
arguments costs the host time. Only the devices hold stacks: models and checkpoints see the tree.
A CPU would gain nothing and pay for the copies, so there each weight is a stack of its own.
"""

import collections
from typing import Any, NamedTuple

import jax
import numpy as np
from flax import traverse_util
from jax.lax import optimization_barrier
from jaxtyping import Array

from numeracy_jax.models.batch import Params
from numeracy_jax.models.encoder import round_kernels

Path = tuple[str, ...]
Stacks = list[Array]


class Group(NamedTuple):
    """Weights that the optimiser treats alike."""

    paths: list[Path]
    is_head: bool
    decays: bool


class Stacking:
    def __init__(self, params: Params, is_cpu: bool, dtype: str):
        """`params` may be only shapes, and `dtype` is that of the encoder's matrix products."""
        self._kernel_dtype = (
            "float32" if is_cpu else dtype
        )  # a CPU's products do their own rounding
        alike = collections.defaultdict(list)
        for path, value in traverse_util.flatten_dict(params).items():
            is_head, decays = path[0] != "encoder", path[-1] == "kernel"
            alike[is_head, decays, path if is_cpu else value.shape].append(path)
        self.groups = [Group(alike[key], *key[:2]) for key in sorted(alike)]

    def stack(self, params: Params) -> Stacks:
        """NumPy arrays stay on the host. A weight that is alone in its group stays as it is."""
        flat, stacks = traverse_util.flatten_dict(params), []
        for group in self.groups:
            members = [flat[path] for path in group.paths]
            library: Any = jax.numpy if isinstance(members[0], jax.Array) else np
            stacks.append(library.stack(members) if len(members) > 1 else members[0])
        return stacks

    def unstack(self, stacks: Stacks) -> Params:
        flat: dict[Path, Array] = {}
        for group, stack in zip(self.groups, stacks, strict=True):
            members = list(stack) if len(group.paths) > 1 else [stack]
            flat.update(zip(group.paths, members, strict=True))
        return traverse_util.unflatten_dict(flat)

    def for_loss(self, stacks: Stacks) -> Params:
        """The tree, with the encoder's kernels rounded, so that their gradients are as small."""
        rounded = round_kernels(self.unstack(stacks), self._kernel_dtype)
        # Without a barrier, each pass would round a kernel again.
        return jax.tree.map(
            lambda x: x if x.dtype == np.float32 else optimization_barrier(x), rounded
        )

    def stack_gradients(self, grads: Params) -> Stacks:
        stacks = []
        for group, stack in zip(self.groups, self.stack(grads), strict=True):
            # Without a barrier, XLA would stack them again for each of Adam's three results.
            stacks.append(
                (optimization_barrier(stack) if len(group.paths) > 1 else stack).astype(np.float32)
            )
        return stacks
