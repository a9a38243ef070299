"""The bundled tagger: a quick model, which passes its doubtful cases to a careful one."""

import concurrent.futures
import dataclasses
import functools
import pathlib
from collections.abc import Sequence

import msgspec
import numpy as np
import safetensors.numpy
from jaxtyping import Bool, Float

from numeracy_jax.errors import require_format
from numeracy_jax.models.batch import Params
from numeracy_jax.models.encoder import EncoderConfig
from numeracy_jax.models.probabilities import softmax
from numeracy_jax.numerals.numeral import Numeral
from numeracy_jax.numerals.scanner import find_numerals
from numeracy_jax.numerals.settling import settle
from numeracy_jax.numerals.types import ALL_TYPES, fold, scheme_types
from numeracy_jax.parallel.forks import refuse_after_fork
from numeracy_jax.tagger import quantised
from numeracy_jax.tagger.language import LanguageCheck
from numeracy_jax.tagger.lexicon import Lexicon, Stream, Windows
from numeracy_jax.tagger.placement import placement
from numeracy_jax.tagger.stages import CarefulStage, Logits, QuickStage

FORMAT_VERSION = 1
MANIFEST = "tagger.json"

_BLOCK = 4096  # texts that are scanned while the models read the block before
_MOST_NUMERALS = 1 << 14  # that the models are given at once, which bounds memory

_FULL_NAMES = np.array(ALL_TYPES, object)

# Each numeral's type and score in the scheme, and its type among the thirteen.
Typed = list[tuple[str | None, float | None, str | None]]


@dataclasses.dataclass(frozen=True)
class Calibration:
    doubt: float  # below this confidence the quick stage asks the careful one
    alone: float = 1.0  # the quick stage's inverse temperature, when it doesn't ask
    together: tuple[float, float] = (0.0, 1.0)  # the weights of the two stages' logits


@dataclasses.dataclass(frozen=True)
class Manifest:
    careful: EncoderConfig
    calibration: Calibration
    vocabulary: list[str]
    format_version: int = FORMAT_VERSION


def write_cascade(folder: pathlib.Path, manifest: Manifest, quick: Params, careful: Params) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for stage, params in (("quick", quick), ("careful", careful)):
        stored = safetensors.numpy.save(quantised.quantise(params))
        (folder / f"{stage}.safetensors").write_bytes(stored)
    (folder / MANIFEST).write_bytes(msgspec.json.encode(manifest))


class Cascade:
    def __init__(self, folder: pathlib.Path, precision: str = "auto", accelerated: bool = False):
        refuse_after_fork()
        self._hardware, self._devices = placement(accelerated)
        self._folder, self._dtype = folder, self._hardware.dtype(precision)
        self.manifest = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)
        require_format(folder, self.manifest.format_version, FORMAT_VERSION)
        self.lexicon = Lexicon(self.manifest.vocabulary)
        self._language = LanguageCheck(self.lexicon)
        self.quick = QuickStage(self.weights("quick"), self._dtype, self._devices)

    @functools.cached_property
    def careful(self) -> CarefulStage:
        config = dataclasses.replace(
            self.manifest.careful, dtype=self._dtype, backend=self._hardware.backend
        )
        return CarefulStage(self.weights("careful"), config, self._devices)

    def __call__(self, texts: Sequence[str], scheme: str = "full") -> list[list[Numeral]]:
        refuse_after_fork()
        scheme_types(scheme)
        if len(texts) <= _BLOCK:
            numerals, stream = self._scan(texts)
            return _with_types(texts, numerals, self._types(stream, scheme))
        with concurrent.futures.ThreadPoolExecutor(1) as models:
            blocks = []
            for first in range(0, len(texts), _BLOCK):
                block = texts[first : first + _BLOCK]
                numerals, stream = self._scan(block)
                blocks.append((block, numerals, models.submit(self._types, stream, scheme)))
            tagged = []
            for block, numerals, typed in blocks:
                tagged += _with_types(block, numerals, typed.result())
            return tagged

    def probabilities(self, windows: Windows) -> Float[np.ndarray, "numerals types"]:
        calibration, quick = self.manifest.calibration, self.quick(windows)
        logits = quick * calibration.alone
        if (asks := is_doubtful(quick, calibration.doubt)).any():
            careful = self.careful(Windows(windows.ids[asks], windows.marks[asks]))
            logits[asks] = quick[asks] * calibration.together[0] + careful * calibration.together[1]
        return softmax(logits)

    def _scan(self, texts: Sequence[str]) -> tuple[list[list[Numeral]], Stream]:
        numerals = [find_numerals(text) for text in texts]
        return numerals, self.lexicon.read(texts, numerals)

    def _types(self, stream: Stream, scheme: str) -> Typed:
        names = np.array(scheme_types(scheme), object)
        typed: Typed = []
        for windows in stream.windows(_MOST_NUMERALS):
            known = ~self._language.is_foreign(windows.ids)
            types, scores, full_types = np.full((3, len(known)), None)
            if known.any():
                full = self.probabilities(Windows(windows.ids[known], windows.marks[known]))
                folded = full @ _folding(scheme)
                types[known], scores[known] = names[folded.argmax(1)], folded.max(1).round(3)
                full_types[known] = _FULL_NAMES[full.argmax(1)]
            typed += zip(types.tolist(), scores.tolist(), full_types.tolist(), strict=True)
        return typed

    def weights(self, stage: str) -> Params:
        stored = (self._folder / f"{stage}.safetensors").read_bytes()  # it may be in a bucket
        return quantised.restore(safetensors.numpy.load(stored))


def is_doubtful(quick: Logits, doubt: float) -> Bool[np.ndarray, " numerals"]:
    return softmax(quick).max(1) < doubt


@functools.cache
def _folding(scheme: str) -> Float[np.ndarray, "types classes"]:
    classes = scheme_types(scheme)
    return np.array([[fold(kind, scheme) == name for name in classes] for kind in ALL_TYPES], float)


def _with_types(
    texts: Sequence[str], numerals: list[list[Numeral]], typed: Typed
) -> list[list[Numeral]]:
    """Completes the scanner's fresh records in place, at a third of the cost of new ones."""
    each = iter(typed)
    for text, found in zip(texts, numerals, strict=True):
        for at, numeral in enumerate(found):
            number_type, score, full_type = next(each)
            object.__setattr__(numeral, "type", number_type)
            object.__setattr__(numeral, "score", score)
            if text[numeral.end : numeral.end + 1].isalpha():
                found[at] = settle(text, numeral, full_type)
    return numerals
