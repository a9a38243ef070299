"""Stores weights compactly: 8 bits for a kernel's entries, and 4 for a word table's."""

import numpy as np
from flax import traverse_util

from numeracy_jax.models.batch import Params

Tensors = dict[str, np.ndarray]

_STEP = 0.335  # in standard deviations: the best spacing of 16 levels for normal values


def quantise(params: Params) -> Tensors:
    tensors: Tensors = {}
    for name, stored in traverse_util.flatten_dict(params, sep="/").items():
        value = np.array(stored, np.float32, order="C")
        if name.endswith("kernel"):
            scale = np.maximum(np.abs(value).max(0), 1e-9) / 127
            tensors |= {name: np.round(value / scale).astype(np.int8), f"{name}:scale": scale}
        elif name.endswith("word"):
            centre = value.mean(0)
            scale = np.maximum((value - centre).std(1, keepdims=True), 1e-9) * _STEP
            levels = np.clip(np.floor((value - centre) / scale) + 8, 0, 15).astype(np.uint8)
            pairs = np.ascontiguousarray(levels[:, ::2] << 4 | levels[:, 1::2])
            tensors |= {name: pairs, f"{name}:scale": scale, f"{name}:centre": centre}
        else:
            tensors[name] = value
    return tensors


def restore(tensors: Tensors) -> Params:
    params = {}
    pair_levels = np.stack(np.divmod(np.arange(256), 16), -1).astype(np.float32) - 7.5
    for name, value in tensors.items():
        if value.dtype == np.int8:
            params[name] = value * tensors[f"{name}:scale"]
        elif value.dtype == np.uint8:
            params[name] = pair_levels.take(value, axis=0).reshape(len(value), -1)
            params[name] *= tensors[f"{name}:scale"]
            params[name] += tensors[f"{name}:centre"]
        elif ":" not in name:
            params[name] = value
    return traverse_util.unflatten_dict(params, sep="/")
