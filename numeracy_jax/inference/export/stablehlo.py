"""A model's forward pass as a `jax.export` program, which runs without this package."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

import jax
from flax import traverse_util
from jaxtyping import Array

from numeracy_jax.models.batch import Batch, Outputs, Params, Tokens
from numeracy_jax.pretrained import weights
from numeracy_jax.tasks.task import Task

PROGRAM = "model.stablehlo"
PLATFORMS = ("cpu", "cuda", "tpu")


def lower(task: Task[Any, Any], params: Params) -> jax.export.Exported:
    """The program takes the tensors of model.safetensors, and `named_inputs` of any size."""
    family, paths = task.backbone.family, list(traverse_util.flatten_dict(params))

    def forward(tensors: Mapping[str, Array], inputs: Mapping[str, Array]) -> Outputs:
        flat = {path: tensors[weights.tensor_name(path, family)] for path in paths}
        flat = {path: value.T if path[-1] == "kernel" else value for path, value in flat.items()}
        return task.apply(traverse_util.unflatten_dict(flat), Batch.from_named_inputs(inputs))

    rows, length, slots = jax.export.symbolic_shape("rows, length, slots")
    inputs = {
        name: jax.ShapeDtypeStruct(
            (rows, length if name in Tokens._fields else slots, *value.shape[2:]), value.dtype
        )
        for name, value in task.example_batch().named_inputs().items()
    }
    with _no_source_locations():
        export = jax.export.export(jax.jit(forward), platforms=PLATFORMS)
        return export(weights.to_tensors(params, family), inputs)


@contextlib.contextmanager
def _no_source_locations() -> Iterator[None]:
    """JAX would note in the program where each of its lines lies on this machine."""
    option = "jax_traceback_in_locations_limit"
    limit = getattr(jax.config, option)
    jax.config.update(option, 0)
    try:
        yield
    finally:
        jax.config.update(option, limit)
