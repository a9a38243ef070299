"""The bundled tagger's two models. Each has two fixed shapes: one for a call, one for a corpus."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import numpy as np
from jaxtyping import Array, Float

from numeracy_jax.batching.examples import Example, ExampleStore, Layout
from numeracy_jax.batching.packing import pack
from numeracy_jax.models.batch import Batch, Params
from numeracy_jax.models.encoder import EncoderConfig, round_kernels
from numeracy_jax.models.token_classifier import TokenClassifier
from numeracy_jax.numerals.types import ALL_TYPES
from numeracy_jax.tagger.lexicon import END, MARKS, PAD, REACH, START, Windows
from numeracy_jax.tagger.window_classifier import WindowClassifier

Logits = Float[np.ndarray, "numerals types"]


class _Stage:
    def __init__(self, forward: Callable[[Params, Any], Array], params: Params, devices: list[Any]):
        self._forward = jax.jit(forward)
        self._params, self._devices = params, devices
        self._replicas: dict[Any, Params] = {}

    def _run(self, batches: Sequence[Any]) -> list[np.ndarray]:
        """Deals the batches out to the devices, and only then waits for them."""
        launched = []
        for batch, device in zip(batches, itertools.cycle(self._devices)):
            with jax.default_device(device):  # or JAX would start its back ends to find one
                if device not in self._replicas:
                    self._replicas[device] = jax.device_put(self._params, device)
                launched.append(self._forward(self._replicas[device], batch))
        return [np.asarray(logits) for logits in launched]


class QuickStage(_Stage):
    """Reads every numeral."""

    def __init__(self, params: Params, dtype: str, devices: list[Any]):
        model = WindowClassifier(len(ALL_TYPES), MARKS, dtype)

        def forward(params: Params, windows: Windows) -> Any:
            vectors = params["word"][windows.ids]
            return model.apply({"params": params["layers"]}, vectors, windows.marks[:, REACH])

        layers = dict(params["layers"])
        for name in layers:
            if name.startswith("hidden"):  # rounded once, rather than in every call
                layers[name] = layers[name] | {"kernel": layers[name]["kernel"].astype(dtype)}
        super().__init__(forward, params | {"layers": layers}, devices)

    def __call__(self, windows: Windows) -> Logits:
        count = len(windows.ids)
        size = 16 if count <= 256 else 512
        padded = np.zeros((2, count + -count % size, 2 * REACH + 1), np.int32)
        padded[:, :count] = windows
        batches = [Windows(*padded[:, start : start + size]) for start in range(0, count, size)]
        return np.concatenate(self._run(batches))[:count]


class CarefulStage(_Stage):
    """A small transformer, for the numerals that leave the quick stage in doubt."""

    def __init__(self, params: Params, config: EncoderConfig, devices: list[Any] | None = None):
        model = TokenClassifier(config, len(ALL_TYPES))

        def forward(params: Params, batch: Batch) -> Any:
            return model.apply({"params": params}, batch)["logits"]  # type: ignore[call-overload]

        super().__init__(
            forward, round_kernels(params, config.dtype), devices or jax.local_devices()
        )

    def __call__(self, windows: Windows) -> Logits:
        store = ExampleStore(map(_example, windows.ids, windows.marks))
        layout = Layout(1, 32, 4) if len(store) <= 32 else Layout(8, 64, 8)
        # Counting a short window as longer keeps a row's examples within its slots.
        sizes = np.maximum(store.lengths, layout.length // layout.slots)
        rows = pack(np.arange(len(store)), sizes, layout.length)
        groups = [rows[start : start + layout.rows] for start in range(0, len(rows), layout.rows)]
        logits = np.empty((len(store), len(ALL_TYPES)), np.float32)
        outputs = self._run([store.collate(group, layout) for group in groups])
        for group, output in zip(groups, outputs, strict=True):
            for row, members in enumerate(group):
                logits[members] = output[row, : len(members)]
        return logits


def _example(ids: np.ndarray, marks: np.ndarray) -> Example:
    is_real = ids != PAD
    ids, marks = ids[is_real], marks[is_real]
    ids[0], ids[-1], marks[0], marks[-1] = START, END, 0, 0  # where the window cut the text
    return Example(ids, [REACH - is_real.argmax()], {}, entities=marks)
