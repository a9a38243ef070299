"""Opens a tagger: the one that ships with the package, a rebuild of it, or a trained NuER model."""

import functools
import pathlib
from collections.abc import Sequence
from typing import Any

from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.places import find_place
from numeracy_jax.inference.cascade import MANIFEST, Cascade
from numeracy_jax.inference.damage import damage_reported
from numeracy_jax.numerals.numeral import Numeral, Tagger
from numeracy_jax.numerals.types import ALL_TYPES, fold

BUNDLED_TAGGER = pathlib.Path(__file__).parent.parent / "bundled" / "tagger"


@functools.cache
def _bundled(precision: str) -> Cascade:
    return Cascade(BUNDLED_TAGGER, precision)


def tag_texts(
    texts: Sequence[str], scheme: str = "full", precision: str = "auto"
) -> list[list[Numeral]]:
    return _bundled(precision)(texts, scheme)


def load_tagger(path: str, precision: str = "auto", scheme: str = "full") -> Tagger:
    """The tagger in a folder, or the bundled one for no path."""
    if not path:
        return functools.partial(tag_texts, scheme=scheme, precision=precision)
    from numeracy_jax.inference.predictor import Predictor  # slow to import

    folder: Any = find_place(path)
    if (folder / MANIFEST).exists():
        with damage_reported(path):
            cascade = Cascade(folder, precision)
            _ = cascade.careful  # read now, or damage would show only at the first hard numeral
        return functools.partial(cascade, scheme=scheme)
    predictor = Predictor(path, precision)
    if predictor.task.name != "nuer":
        raise NumeracyError(f"{path}: a tagger must be a nuer model, not {predictor.task.name}")

    def tag(texts: Sequence[str]) -> list[list[Numeral]]:
        predictions = predictor.stream(texts, top_k=len(ALL_TYPES))
        return [[_folded(found, scheme) for found in own["numerals"]] for own in predictions]

    return tag


def _folded(found: dict[str, Any], scheme: str) -> Numeral:
    chances: dict[str, float] = {}
    for kind, chance in found.pop("types").items():
        chances[fold(kind, scheme)] = chances.get(fold(kind, scheme), 0) + chance
    best = max(chances, key=chances.__getitem__)
    found.update(type=best, score=round(min(chances[best], 1.0), 3))
    return Numeral(**found)
