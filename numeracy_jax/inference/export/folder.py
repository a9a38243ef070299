"""Writes a trained model as a self-contained folder, whole or not at all."""

import contextlib
import os
import tempfile
from collections.abc import Iterator

from etils import epath

from numeracy_jax.errors import NumeracyError, reason
from numeracy_jax.formats.atomic import draft_in
from numeracy_jax.formats.places import find_place, is_remote
from numeracy_jax.inference import saved_model
from numeracy_jax.inference.export import stablehlo
from numeracy_jax.inference.export.model_card import model_card
from numeracy_jax.inference.loading import load_predictor
from numeracy_jax.inference.model_copy import copy_model

_CARD = "README.md"
# The manifest is removed first, as it is written last.
_ENTRIES = (*reversed(saved_model.FILES), saved_model.TAGGER, _CARD, stablehlo.PROGRAM)
_UNFINISHED = ".numeracy-unfinished"  # tells a rerun that the files beside it are ours


def export(source: str, out: str, with_program: bool = False, task: str | None = None) -> None:
    """`source` is a workdir, or another export. A model of a user's own task needs that `task`."""
    target = find_place(out)
    _require_free(target)
    folder = saved_model.find_model(source)  # a stock model needs no export
    # Loaded whole, so that a damaged model is never passed on.
    predictor = load_predictor(folder, "float32", task=task)
    try:
        with _filled(target) if is_remote(out) or target.exists() else _renamed(target) as draft:
            copy_model(predictor.folder, draft)
            card = model_card(predictor.task, saved_model.read_manifest(draft).results)
            (draft / _CARD).write_text(card)
            if with_program:
                program = stablehlo.lower(predictor.task, predictor.params)
                (draft / stablehlo.PROGRAM).write_bytes(bytes(program.serialize()))
    except OSError as error:
        raise NumeracyError(f"{out}: can't write it: {reason(error)}") from error


def _require_free(target: epath.Path) -> None:
    if target.exists() and (not target.is_dir() or _foreign_names(target)):
        raise NumeracyError(f"{target} is in the way: an export needs a new or an empty folder")


def _foreign_names(target: epath.Path) -> set[str]:
    """What the folder holds, but for the remains of an export that was killed."""
    names = {entry.name for entry in target.iterdir()}
    return names - {_UNFINISHED, *_ENTRIES} if _UNFINISHED in names else names


@contextlib.contextmanager
def _renamed(target: epath.Path) -> Iterator[epath.Path]:
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with draft_in(target.parent) as draft:
        yield epath.Path(draft)
        os.rename(draft, target)  # fails if the target has been filled meanwhile


@contextlib.contextmanager
def _filled(target: epath.Path) -> Iterator[epath.Path]:
    """For a bucket, which can't rename, and for a folder that may be mounted or someone's cwd."""
    with draft_in(tempfile.gettempdir()) as draft:
        os.mkdir(draft, 0o700)
        yield epath.Path(draft)
        _require_free(target)
        target.mkdir(parents=True, exist_ok=True)
        (target / _UNFINISHED).write_bytes(b"")
        try:
            _remove_export(target)
            _upload(epath.Path(draft), target)
        except BaseException:
            _remove_export(target)
            (target / _UNFINISHED).unlink()
            raise
        (target / _UNFINISHED).unlink()


def _upload(source: epath.Path, target: epath.Path) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for entry in sorted(source.iterdir(), key=lambda entry: entry.name == saved_model.MANIFEST):
        if entry.is_dir():
            _upload(entry, target / entry.name)
        else:
            (target / entry.name).write_bytes(entry.read_bytes())


def _remove_export(target: epath.Path) -> None:
    for name in _ENTRIES:
        if (target / name).is_dir():
            (target / name).rmtree()
        else:
            (target / name).unlink(missing_ok=True)
