"""Opens a predictor or a tagger. Each may hold the other, so one module opens both."""

import dataclasses
import functools
import hashlib
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec

from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.places import find_place, is_remote
from numeracy_jax.formats.row import plain_value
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
    from numeracy_jax.tasks.lookup import TaskType


@dataclasses.dataclass(frozen=True)
class _Choices:
    """What a user may choose when loading a model."""

    precision: str
    answers: Literal["numeral", "span"] | None
    no_answer_threshold: Annotated[float, msgspec.Meta(ge=0, le=1)] | None
    task: str | None  # a user's own


def load_predictor(
    path: str | os.PathLike[str],
    precision: str = "auto",
    answers: str | None = None,
    no_answer_threshold: float | None = None,
    task: "str | TaskType | None" = None,
) -> "Predictor":
    """The model in a workdir or an export, or a stock one from a folder or the hub."""
    # These are slow to import, and the bundled tagger has no use for them.
    from numeracy_jax.inference.predictor import Predictor
    from numeracy_jax.tasks.lookup import reference_to

    given = {
        "precision": precision,
        "answers": answers,
        "no_answer_threshold": plain_value(no_answer_threshold),
        "task": reference_to(task) if task else None,
    }
    try:
        choices = msgspec.convert(given, _Choices)
    except msgspec.ValidationError as error:
        raise NumeracyError(f"bad option: {str(error).replace('$.', '')}") from error
    name = os.fspath(path)
    folder = _locate(name)
    place = str(folder) if is_remote(folder) else os.path.abspath(folder)
    reload = functools.partial(_reload, place, choices, _stamp(folder))
    if is_after_fork():  # perhaps in a pool's initializer, where an error is retried for ever
        return Predictor(folder, reload, None)
    return Predictor(folder, reload, _load(folder, name, choices))


def _locate(name: str) -> "epath.Path":
    from numeracy_jax.inference import saved_model, stock_model

    return stock_model.locate(name) if stock_model.is_stock(name) else saved_model.find_model(name)


def _load(folder: "epath.Path", name: str, choices: _Choices) -> "Loaded":
    from numeracy_jax.inference import saved_model, stock_model
    from numeracy_jax.inference.predictor import Loaded
    from numeracy_jax.tasks.lookup import import_task

    refuse_after_fork()
    dtype = runtime.compute_dtype(choices.precision)
    manifest = saved_model.read_manifest(folder) if saved_model.is_saved(str(folder)) else None
    if manifest:
        tagger = tagger_of(folder, choices.precision)
        own_task = import_task(choices.task) if choices.task else None
        task, params = saved_model.read_model(folder, tagger, dtype, own_task)
    elif choices.task:
        raise NumeracyError(f"{name} is a stock model, which takes no task")
    else:
        tagger = load_tagger("", choices.precision, accelerated=True)
        task, params = stock_model.read_stock_model(folder, name, tagger, dtype)
    if choices.answers or choices.no_answer_threshold is not None:
        task = task.with_decoding(choices.answers, choices.no_answer_threshold)
    return Loaded(task, params, bool(manifest and manifest.has_official_split))


@functools.lru_cache(maxsize=4)  # a pool sends its worker a new copy with each task
def _reload(path: str, choices: _Choices, stamp: str) -> "Loaded":
    folder = _locate(path)
    if _stamp(folder) != stamp:
        raise NumeracyError(f"{path} holds another model than the one that was pickled")
    return _load(folder, path, choices)


def _stamp(folder: "epath.Path") -> str:
    """Tells models apart: ours by the manifest, which holds the run's results, others by date."""
    from numeracy_jax.inference import saved_model

    with damage_reported(folder):
        if (folder / saved_model.MANIFEST).exists():
            return hashlib.sha256((folder / saved_model.MANIFEST).read_bytes()).hexdigest()
        return str([file.stat().mtime for file in sorted(folder.glob("*.safetensors"))])


def tagger_of(folder: "epath.Path", precision: str = "auto") -> Tagger:
    """The tagger that a saved model was trained with."""
    from numeracy_jax.inference import saved_model

    is_own = saved_model.read_manifest(folder).has_own_tagger
    path = str(folder / saved_model.TAGGER) if is_own else ""
    return load_tagger(path, precision, accelerated=True)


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
    from numeracy_jax.inference.saved_model import find_model

    predictor = load_predictor(find_model(path), precision)  # a run can't copy a stock model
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
