"""Rebuilds the bundled tagger: trains a teacher, labels more text, and trains two students."""

import dataclasses
import pathlib
from collections.abc import Sequence
from typing import Any

import msgspec
from etils import epath

from numeracy_jax.distil import careful_student, student_data
from numeracy_jax.distil.calibration import calibrate
from numeracy_jax.distil.quick_student import train_quick_stage
from numeracy_jax.distil.teacher_labels import Beliefs, label_all
from numeracy_jax.distil.texts import TaggerData, gather_tagger_data
from numeracy_jax.experiments.config import MINILM
from numeracy_jax.experiments.config_file import load_config
from numeracy_jax.experiments.run import run
from numeracy_jax.formats.atomic import atomic_output
from numeracy_jax.formats.json_file import write_json
from numeracy_jax.formats.jsonl import write_jsonl
from numeracy_jax.inference.loading import load_predictor
from numeracy_jax.inference.predictor import Predictor
from numeracy_jax.pretrained.backbone import load_pretrained
from numeracy_jax.tagger.cascade import Calibration, Cascade, Manifest, write_cascade
from numeracy_jax.tagger.lexicon import Lexicon
from numeracy_jax.tasks.nuer.metrics import score_types
from numeracy_jax.training import runtime
from numeracy_jax.training.settings import TrainSettings


@dataclasses.dataclass(frozen=True)
class Recipe:
    teacher: dict[str, Any] = dataclasses.field(default_factory=dict)  # overrides of nuer.py:best
    student: str = MINILM  # an uncased BERT
    quick_epochs: int = 10
    careful: TrainSettings = dataclasses.field(
        default_factory=lambda: TrainSettings(
            epochs=2, batch_size=128, learning_rate=5e-4, head_rate_factor=5.0, dropout=0.05
        )
    )
    doubt: float = 0.8


def distil(
    squad_path: str, title_paths: Sequence[str], workdir: pathlib.Path, recipe: Recipe
) -> dict[str, Any]:
    """Writes the tagger to `workdir/tagger`, and returns its scores. Run it again to resume."""
    data = gather_tagger_data(squad_path, title_paths)
    workdir.mkdir(parents=True, exist_ok=True)
    teacher = _train_teacher(data, workdir, recipe)
    beliefs = label_all(teacher, data.unlabelled, epath.Path(workdir / "teacher_labels"))
    train_students(data, beliefs, workdir, recipe)
    scores = score_tagger(Cascade(workdir / "tagger"), data)
    write_json(epath.Path(workdir / "scores.json"), scores)
    return scores


def train_students(
    data: TaggerData, beliefs: Beliefs, workdir: pathlib.Path, recipe: Recipe
) -> None:
    dtype = runtime.compute_dtype("auto")
    backbone, encoder = load_pretrained(recipe.student, dtype=dtype, dropout=recipe.careful.dropout)
    vocabulary, words = student_data.make_vocabulary(
        backbone.tokenizer, encoder["embeddings"]["word"]
    )
    lexicon = Lexicon(vocabulary)
    labelled, validation = (
        student_data.labelled(lexicon, data.split(name)) for name in ("train", "validation")
    )
    dataset = student_data.taught(lexicon, data.unlabelled, beliefs) + labelled

    config, careful = careful_student.shrink(backbone.config, encoder, words)
    (folder := epath.Path(workdir / "careful")).mkdir(exist_ok=True)
    careful = careful_student.train_careful_stage(
        config, careful, dataset, validation, lexicon, recipe.careful, folder
    )
    quick = train_quick_stage(dataset + labelled, lexicon, words, recipe.quick_epochs, dtype)

    # Calibrated as it will be used: after its weights have been rounded.
    manifest = Manifest(config, Calibration(recipe.doubt), vocabulary)
    write_cascade(workdir / "tagger", manifest, quick, careful)
    cascade, windows = Cascade(workdir / "tagger"), next(validation.stream.windows())
    fitted = calibrate(
        cascade.quick(windows), cascade.careful(windows), validation.beliefs, recipe.doubt
    )
    write_cascade(
        workdir / "tagger", dataclasses.replace(manifest, calibration=fitted), quick, careful
    )


def score_tagger(cascade: Cascade, data: TaggerData) -> dict[str, Any]:
    return {
        f"{source} {split}": score_types(
            texts, msgspec.to_builtins(cascade([text.text for text in texts])), "full"
        )
        for (source, split), texts in sorted(data.labelled.items())
        if split != "train"
    }


def _train_teacher(data: TaggerData, workdir: pathlib.Path, recipe: Recipe) -> Predictor:
    records = (
        {"text": text.text, "numerals": text.numerals, "split": split}
        for split in ("train", "validation", "test")
        for text in data.split(split)
    )
    with atomic_output(workdir / "labelled.jsonl") as stream:
        write_jsonl(records, stream)
    overrides = recipe.teacher | {"data.path": str(workdir / "labelled.jsonl")}
    run(load_config("nuer.py:best", overrides), str(workdir / "teacher"))
    return load_predictor(workdir / "teacher")
