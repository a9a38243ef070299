"""A run's plan, kept beside its checkpoints, so that other hardware or packing can't change it."""

import itertools

import numpy as np
import safetensors.numpy
from etils import epath

from numeracy_jax.batching.examples import ExampleStore, Layout
from numeracy_jax.batching.packing import Plan, slots_needed
from numeracy_jax.errors import NumeracyError, reason
from numeracy_jax.formats.atomic import atomic_output

PLAN = "plan.safetensors"


def write_plan(workdir: epath.Path, plan: Plan) -> None:
    arrays = {
        "members": list(itertools.chain.from_iterable(plan.rows)),
        "row_sizes": [len(row) for row in plan.rows],
        "shape": [plan.layout.rows, plan.layout.length],
        "epoch_ends": plan.epoch_ends,
        "examples": [len(plan.store)],
    }
    tensors = {name: np.array(values, np.int32) for name, values in arrays.items()}
    with atomic_output(workdir / PLAN) as stream:
        stream.write(safetensors.numpy.save(tensors))


def read_plan(workdir: epath.Path, store: ExampleStore) -> Plan | None:
    """The recorded plan, or None if `store`'s examples aren't the ones that it packed."""
    try:
        tensors = safetensors.numpy.load((workdir / PLAN).read_bytes())
    except safetensors.SafetensorError as error:
        raise NumeracyError(f"{workdir / PLAN}: damaged: {reason(error)}") from error
    if tensors["examples"].item() != len(store):
        return None
    members = iter(tensors["members"].tolist())
    rows = [list(itertools.islice(members, size)) for size in tensors["row_sizes"].tolist()]
    starts = np.cumsum(tensors["row_sizes"]) - tensors["row_sizes"]
    longest = int(np.add.reduceat(store.lengths[tensors["members"]], starts).max())
    batch_rows, length = tensors["shape"].tolist()
    if longest > length:  # a later release may encode an example a little differently
        length = longest + -longest % 8
    layout = Layout(batch_rows, length, slots_needed(store, rows, length))
    return Plan(store, rows, layout, tensors["epoch_ends"].tolist())
