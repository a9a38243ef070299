"""Trains both stages of a tagger, calibrates them, and writes its folder."""

import dataclasses
import pathlib
from typing import NamedTuple

import jax

from numeracy_jax.distil.calibration import calibrate
from numeracy_jax.distil.careful_student import train_careful_stage
from numeracy_jax.distil.fingerprint import step_folder
from numeracy_jax.distil.quick_student import train_quick_stage
from numeracy_jax.distil.student_data import SoftLabelled
from numeracy_jax.models.batch import Params
from numeracy_jax.tagger.cascade import Cascade, Manifest, write_cascade
from numeracy_jax.tagger.lexicon import Lexicon
from numeracy_jax.training import runtime
from numeracy_jax.training.settings import TrainSettings


class Student(NamedTuple):
    start: Params | None  # its first weights; only the quick stage can do without
    dataset: SoftLabelled
    settings: TrainSettings


def train_students(
    manifest: Manifest,
    quick: Student,
    careful: Student,
    validation: SoftLabelled,
    workdir: pathlib.Path,
    output: pathlib.Path,
    kept_share: float = 0.0,
) -> None:
    """`kept_share` blends the first weights back in, which undoes much of what is forgotten."""
    assert careful.start, "the careful stage starts from a pretrained encoder"
    dtype, lexicon = runtime.compute_dtype("auto"), Lexicon(manifest.vocabulary)
    config = dataclasses.replace(manifest.careful, dtype=dtype, dropout=careful.settings.dropout)
    words = careful.start["encoder"]["embeddings"]["word"]

    folder = step_folder(workdir, "careful", config, careful, validation)
    careful_params = train_careful_stage(
        config, careful.start, careful.dataset, validation, lexicon, careful.settings, folder
    )
    folder = step_folder(workdir, "quick", dtype, words, quick, validation)
    quick_params = train_quick_stage(
        quick.start, words, quick.dataset, validation, lexicon, quick.settings, dtype, folder
    )

    if kept_share:
        quick_params = _blend(quick.start, quick_params, kept_share)
        careful_params = _blend(careful.start, careful_params, kept_share)

    # Calibrated as it will be used: after its weights have been rounded.
    write_cascade(output, manifest, quick_params, careful_params)
    cascade, windows = Cascade(output), next(validation.stream.windows())
    logits = cascade.quick(windows), cascade.careful(windows)
    fitted = calibrate(*logits, validation.beliefs, manifest.calibration.doubt)
    calibrated = dataclasses.replace(manifest, calibration=fitted)
    write_cascade(output, calibrated, quick_params, careful_params)


def _blend(first: Params | None, trained: Params, share: float) -> Params:
    return jax.tree.map(lambda old, new: share * old + (1 - share) * new, first, trained)
