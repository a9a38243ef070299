"""Writes a trained model as a self-contained folder, whole or not at all."""

import contextlib
import os
import tempfile
from collections.abc import Iterator

from etils import epath

from numeracy_jax.errors import NumeracyError, reason
from numeracy_jax.formats.places import find_place, is_remote
from numeracy_jax.inference import saved_model
from numeracy_jax.inference.export import stablehlo
from numeracy_jax.inference.export.model_card import model_card
from numeracy_jax.inference.loading import load_predictor
from numeracy_jax.inference.model_copy import copy_model


def export(source: str, out: str, with_program: bool = False) -> None:
    """`source` is a workdir, or another export."""
    target = find_place(out)
    _require_free(target)
    predictor = load_predictor(source, "float32")  # so that a damaged model is never passed on
    try:
        with _filled(target) if is_remote(out) or target.exists() else _renamed(target) as draft:
            copy_model(predictor.folder, draft)
            card = model_card(predictor.task, saved_model.read_manifest(draft).results)
            (draft / "README.md").write_text(card)
            if with_program:
                program = stablehlo.lower(predictor.task, predictor.params)
                (draft / stablehlo.PROGRAM).write_bytes(bytes(program.serialize()))
    except OSError as error:
        raise NumeracyError(f"{out}: can't write it: {reason(error)}") from error


def _require_free(target: epath.Path) -> None:
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise NumeracyError(f"{target} is in the way: an export needs a new or an empty folder")


@contextlib.contextmanager
def _renamed(target: epath.Path) -> Iterator[epath.Path]:
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(".partial", ".numeracy-", target.parent) as scratch:
        draft = epath.Path(scratch) / "export"  # since the scratch folder itself is private
        yield draft
        os.rename(draft, target)  # fails if the target has been filled meanwhile


@contextlib.contextmanager
def _filled(target: epath.Path) -> Iterator[epath.Path]:
    """For a bucket, which can't rename, and for a folder that may be mounted or someone's cwd."""
    with tempfile.TemporaryDirectory() as scratch, contextlib.ExitStack() as undo:
        yield epath.Path(scratch)
        _require_free(target)
        _upload(epath.Path(scratch), target, undo)
        undo.pop_all()


def _upload(source: epath.Path, target: epath.Path, undo: contextlib.ExitStack) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for entry in sorted(source.iterdir(), key=lambda entry: entry.name == saved_model.MANIFEST):
        copy = target / entry.name
        if entry.is_dir():
            undo.callback(copy.rmtree, missing_ok=True)
            _upload(entry, copy, undo)
        else:
            undo.callback(copy.unlink, missing_ok=True)
            copy.write_bytes(entry.read_bytes())
