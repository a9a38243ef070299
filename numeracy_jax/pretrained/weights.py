"""Converts between our parameters and Hugging Face's tensors. One name table serves both ways."""

import re

import jax.numpy as jnp
import numpy as np
import safetensors
import safetensors.numpy
from etils import epath
from flax import traverse_util

from numeracy_jax.errors import NumeracyError
from numeracy_jax.models.batch import Params
from numeracy_jax.pretrained.families import FAMILIES

Tensors = dict[str, np.ndarray]

_LEAVES = {"kernel": "weight", "scale": "weight"}
_FLOATS = {"F64": np.float64, "F32": np.float32, "F16": np.float16, "BF16": jnp.bfloat16}


def tensor_name(path: tuple[str, ...], family: str) -> str:
    """What Hugging Face calls the parameter at `path`. Our own heads keep their names."""
    names = FAMILIES[family]
    match [_LEAVES.get(part, part) for part in path]:
        case ["encoder", "embeddings", table, *leaf]:
            parts = [names.prefix, names.embeddings[table], *leaf]
        case ["encoder", "final_norm", *leaf]:
            parts = [names.prefix, "final_norm", *leaf]
        case ["encoder", layer, module, *leaf]:
            number = layer.removeprefix("layer_")
            parts = [names.prefix, names.layer_stack, number, names.layer[module], *leaf]
        case [head, *rest]:
            parts = [names.heads.get(head, head), *rest]
    return ".".join(parts)


def to_tensors(params: Params, family: str) -> Tensors:
    # safetensors writes a view's buffer as it lies, so a transpose has to be copied.
    return {
        tensor_name(path, family): np.array(_turned(path, np.asarray(value)), order="C")
        for path, value in traverse_util.flatten_dict(params).items()
    }


def from_tensors(tensors: Tensors, shapes: Params, family: str, source: str) -> Params:
    """Fills a tree of `shapes`. Tensors that it has no place for, such as a pooler, are left."""
    prefix = FAMILIES[family].prefix + "."
    tensors = {_modern(name).removeprefix(prefix): value for name, value in tensors.items()}
    params = {}
    for path, wanted in traverse_util.flatten_dict(shapes).items():
        name = tensor_name(path, family)
        if (tensor := tensors.get(name.removeprefix(prefix))) is None:
            raise NumeracyError(f"{source}: the weight {name} is missing")
        params[path] = _turned(path, tensor).astype(np.float32, order="C", copy=False)
        if params[path].shape != wanted.shape:
            expected = _turned(path, np.broadcast_to(0, wanted.shape)).shape
            raise NumeracyError(f"{source}: {name} has shape {tensor.shape}, not {expected}")
    return traverse_util.unflatten_dict(params)


def read_tensors(folder: epath.Path) -> Tensors:
    # Not "model*": a variant such as model.fp16.safetensors would overwrite the real weights.
    files = list(folder.glob("model.safetensors")) or sorted(folder.glob("model-*.safetensors"))
    if not files:
        raise NumeracyError(f"{folder}: no model.safetensors (pickled weights are never loaded)")
    tensors = {}
    for file in files:
        try:
            stored = safetensors.deserialize(file.read_bytes())
        except safetensors.SafetensorError as error:
            raise NumeracyError(f"{file}: damaged weights: {error}") from error
        for name, entry in stored:
            if dtype := _FLOATS.get(entry["dtype"]):
                tensors[name] = np.frombuffer(entry["data"], dtype).reshape(entry["shape"])
    return tensors


def write_tensors(tensors: Tensors, folder: epath.Path) -> None:
    (folder / "model.safetensors").write_bytes(safetensors.numpy.save(tensors, {"format": "pt"}))


def _turned(path: tuple[str, ...], value: np.ndarray) -> np.ndarray:
    return value.T if path[-1] == "kernel" else value  # PyTorch puts the outputs first


def _modern(name: str) -> str:
    """Google's BERT checkpoints still use TensorFlow's names for a norm's weights."""
    return re.sub(r"\.beta$", ".bias", re.sub(r"\.gamma$", ".weight", name))
