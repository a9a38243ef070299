"""Rebuilds the bundled tagger: distils a base from a teacher, then adapts it to more registers."""

import dataclasses
import pathlib
from collections.abc import Sequence
from typing import Any

import msgspec
from etils import epath

from numeracy_jax.distil import careful_student, student_data
from numeracy_jax.distil.fingerprint import step_folder
from numeracy_jax.distil.students import Student, train_students
from numeracy_jax.distil.teacher_labels import Belief, label_all
from numeracy_jax.distil.texts import GATHERED, WRITTEN, TaggerData, gather_tagger_data
from numeracy_jax.errors import NumeracyError
from numeracy_jax.experiments.config import MINILM
from numeracy_jax.experiments.config_file import load_config
from numeracy_jax.experiments.run import run
from numeracy_jax.formats.atomic import atomic_output
from numeracy_jax.formats.json_file import write_json
from numeracy_jax.formats.jsonl import write_jsonl
from numeracy_jax.inference.loading import load_predictor
from numeracy_jax.pretrained.backbone import load_pretrained
from numeracy_jax.tagger.cascade import MANIFEST, Calibration, Cascade, Manifest
from numeracy_jax.tagger.lexicon import Lexicon
from numeracy_jax.tasks.nuer.metrics import score_types
from numeracy_jax.training.settings import TrainSettings

_THOROUGH = 0.98  # as a teacher, the base asks its careful stage below this confidence

# The quick stage's batch is counted in groups of 32 windows.
_QUICK = TrainSettings(
    epochs=10, batch_size=16, learning_rate=3e-3, warmup=0.05, weight_decay=0.1,
    checkpoint_every=2000,
)  # fmt: skip
_CAREFUL = TrainSettings(
    epochs=2, batch_size=128, learning_rate=5e-4, head_rate_factor=5.0, dropout=0.05
)
_ADAPTED_QUICK = dataclasses.replace(_QUICK, epochs=6, learning_rate=1e-3)
_ADAPTED_CAREFUL = TrainSettings(epochs=1, batch_size=128, learning_rate=1.5e-4, dropout=0.05)


@dataclasses.dataclass(frozen=True)
class Recipe:
    teacher: dict[str, Any] = dataclasses.field(default_factory=dict)  # overrides of nuer.py:best
    student: str = MINILM  # an uncased BERT
    quick: TrainSettings = _QUICK
    careful: TrainSettings = _CAREFUL
    adapted_quick: TrainSettings = _ADAPTED_QUICK
    adapted_careful: TrainSettings = _ADAPTED_CAREFUL
    rehearsed_one_in: int = 10  # of the unlabelled texts, which the careful stage sees again
    written_copies: int = 3  # of each written sentence, in an epoch
    kept_share: float = 0.3  # of the base, in the blend of its weights and the adapted ones
    doubt: float = 0.8


def distil(
    squad_path: str,
    title_paths: Sequence[str],
    workdir: pathlib.Path,
    recipe: Recipe,
    base: pathlib.Path | None = None,
) -> dict[str, Any]:
    """Writes the tagger to `workdir/tagger`, and returns its scores. Run it again to resume.

    Given the tagger folder `base`, it only adapts that.
    """
    output = workdir / "tagger"
    if base and not (base / MANIFEST).exists():
        raise NumeracyError(f"{base}: not a tagger's folder, for it has no {MANIFEST}")
    if base and base.resolve() == output.resolve():
        raise NumeracyError(f"{base} would be overwritten: use another workdir")
    data = gather_tagger_data(squad_path, title_paths)
    if not base:
        base = workdir / "base"
        _distil_base(data, recipe, workdir, base)
    _adapt(Cascade(base), data, recipe, workdir, output)
    scores = score_tagger(Cascade(output), data)
    write_json(epath.Path(workdir / "scores.json"), scores)
    return scores


def score_tagger(cascade: Cascade, data: TaggerData) -> dict[str, Any]:
    scores = {}
    for (source, split), records in sorted(data.labelled.items()):
        if split != "train":
            found = msgspec.to_builtins(cascade([record.text for record in records]))
            scores[f"{source} {split}"] = score_types(records, found, "full")
    return scores


def _distil_base(
    data: TaggerData, recipe: Recipe, workdir: pathlib.Path, output: pathlib.Path
) -> None:
    beliefs = _teach(data, recipe, workdir)
    backbone, encoder = load_pretrained(recipe.student)
    table = encoder["embeddings"]["word"]
    vocabulary, words = student_data.make_vocabulary(backbone.tokenizer, table)
    config, careful = careful_student.shrink(backbone.config, encoder, words)

    lexicon = Lexicon(vocabulary)
    labelled = student_data.labelled(lexicon, data.split("train"))
    dataset = student_data.taught(lexicon, data.unlabelled, beliefs) + labelled
    train_students(
        Manifest(config, Calibration(recipe.doubt), vocabulary),
        Student(None, dataset + labelled, recipe.quick),
        Student(careful, dataset, recipe.careful),
        student_data.labelled(lexicon, data.split("validation")),
        workdir,
        output,
    )


def _teach(data: TaggerData, recipe: Recipe, workdir: pathlib.Path) -> list[list[Belief]]:
    """Trains the teacher, and returns its beliefs about the unlabelled text."""
    records = [
        {"text": record.text, "numerals": record.numerals, "split": split}
        for split in ("train", "validation", "test")
        for record in data.split(split)
    ]
    settings = load_config("nuer.py:best", recipe.teacher)
    folder = step_folder(workdir, "teacher", records, repr(settings))
    with atomic_output(folder / "labelled.jsonl") as stream:
        write_jsonl(records, stream)
    overrides = recipe.teacher | {"data.path": str(folder / "labelled.jsonl")}
    run(load_config("nuer.py:best", overrides), str(folder / "run"))
    return label_all(load_predictor(folder / "run"), data.unlabelled, folder / "labels")


def _adapt(
    base: Cascade, data: TaggerData, recipe: Recipe, workdir: pathlib.Path, output: pathlib.Path
) -> None:
    """Adds the written sentences. Rehearsing the base's own answers keeps what it knew."""
    manifest, lexicon = base.manifest, base.lexicon
    thorough = dataclasses.replace(manifest.calibration, doubt=_THOROUGH)
    base.manifest = dataclasses.replace(manifest, calibration=thorough)
    everything = student_data.taught_by_cascade(base, data.unlabelled)
    some = student_data.taught_by_cascade(base, data.unlabelled[:: recipe.rehearsed_one_in])
    records = data.split("train") + data.split("train", WRITTEN) * recipe.written_copies
    labelled = student_data.labelled(lexicon, records)
    train_students(
        dataclasses.replace(manifest, calibration=Calibration(recipe.doubt)),
        Student(base.weights("quick"), everything + labelled + labelled, recipe.adapted_quick),
        Student(base.weights("careful"), some + labelled, recipe.adapted_careful),
        student_data.labelled(lexicon, data.split("validation", GATHERED + WRITTEN)),
        workdir,
        output,
        recipe.kept_share,
    )
