"""Opens a predictor or a tagger. Each may hold the other, so one module opens both."""

import functools
import hashlib
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.places import find_place, is_remote
from numeracy_jax.inference.damage import damage_reported
from numeracy_jax.numerals.numeral import Numeral, Tagger
from numeracy_jax.numerals.types import ALL_TYPES, OwnTagger, fold
from numeracy_jax.parallel.forks import is_after_fork, refuse_after_fork
from numeracy_jax.tagger.bundled import tag_texts
from numeracy_jax.tagger.cascade import MANIFEST, Cascade
from numeracy_jax.training import runtime

if TYPE_CHECKING:
    from etils import epath

    from numeracy_jax.inference.predictor import Loaded, Predictor


def load_predictor(path: str | os.PathLike[str], precision: str = "auto") -> "Predictor":
    """The trained model in a workdir or an export."""
    # These are slow to import, and the bundled tagger has no use for them.
    from numeracy_jax.inference import saved_model
    from numeracy_jax.inference.predictor import Predictor

    folder = saved_model.find_model(os.fspath(path))
    place = str(folder) if is_remote(folder) else os.path.abspath(folder)
    reload = functools.partial(_reload, place, precision, _stamp(folder))
    if is_after_fork():  # perhaps in a pool's initializer, where an error is retried for ever
        return Predictor(folder, reload, None)
    return Predictor(folder, reload, _load(folder, precision))


def _load(folder: "epath.Path", precision: str) -> "Loaded":
    from numeracy_jax.inference import saved_model
    from numeracy_jax.inference.predictor import Loaded

    refuse_after_fork()
    dtype = runtime.compute_dtype(precision)
    has_own_tagger = saved_model.read_manifest(folder).has_own_tagger
    tagger_path = str(folder / saved_model.TAGGER) if has_own_tagger else ""
    tagger = load_tagger(tagger_path, precision, accelerated=True)
    return Loaded(*saved_model.read_model(folder, tagger, dtype))


@functools.lru_cache(maxsize=4)  # a pool sends its worker a new copy with each task
def _reload(path: str, precision: str, stamp: str) -> "Loaded":
    from numeracy_jax.inference import saved_model

    folder = saved_model.find_model(path)
    if _stamp(folder) != stamp:
        raise NumeracyError(f"{path} holds another model than the one that was pickled")
    return _load(folder, precision)


def _stamp(folder: "epath.Path") -> str:
    """Tells trained models apart, since the manifest holds the run's results."""
    from numeracy_jax.inference import saved_model

    with damage_reported(folder):
        return hashlib.sha256((folder / saved_model.MANIFEST).read_bytes()).hexdigest()


def load_tagger(
    path: str, precision: str = "auto", scheme: str = "full", accelerated: bool = False
) -> Tagger:
    """The cascade or the trained model in a folder, or the bundled tagger for no path.

    A cascade runs on the CPU unless `accelerated`. A trained model takes JAX's devices.
    """
    if not path:
        return functools.partial(
            tag_texts, scheme=scheme, precision=precision, accelerated=accelerated
        )
    folder: Any = find_place(path)
    if (folder / MANIFEST).exists():
        with damage_reported(path):
            cascade = Cascade(folder, precision, accelerated)
            _ = cascade.careful  # read now, or damage would show only at the first hard numeral
        return functools.partial(cascade, scheme=scheme)
    predictor = load_predictor(path, precision)
    if not predictor.task.is_tagger:
        raise NumeracyError(f"{path}: a {predictor.task.name} model can't serve as a tagger")
    if labels := predictor.task.own_labels():
        if scheme != "full":
            raise NumeracyError(f"{path}: its own labels don't fold into the {scheme} scheme")
        return OwnTagger(functools.partial(_tag_with_own_labels, predictor), labels)

    def tag(texts: Sequence[str]) -> list[list[Numeral]]:
        predictions = predictor.stream(texts, top_k=len(ALL_TYPES))
        return [[_folded(found, scheme) for found in each["numerals"]] for each in predictions]

    return tag


def _tag_with_own_labels(predictor: "Predictor", texts: Sequence[str]) -> list[list[Numeral]]:
    return [
        [Numeral(**found | {"score": round(found["score"], 3)}) for found in each["numerals"]]
        for each in predictor.stream(texts)
    ]


def _folded(found: dict[str, Any], scheme: str) -> Numeral:
    by_class: dict[str, float] = {}
    for kind, probability in found.pop("types").items():
        name = fold(kind, scheme)
        by_class[name] = by_class.get(name, 0) + probability
    best = max(by_class, key=by_class.__getitem__)
    found.update(type=best, score=round(min(by_class[best], 1.0), 3))
    return Numeral(**found)
