"""The folder that holds a trained model: a workdir's `model/`, or an export."""

import dataclasses
import json
from typing import Any

import jax
import msgspec
from etils import epath
from flax import traverse_util

from numeracy_jax.errors import NumeracyError, require_format
from numeracy_jax.formats.json_file import read_json
from numeracy_jax.formats.places import find_place
from numeracy_jax.inference.damage import damage_reported
from numeracy_jax.models.batch import Params
from numeracy_jax.numerals.numeral import Tagger
from numeracy_jax.pretrained import weights
from numeracy_jax.pretrained.backbone import Backbone
from numeracy_jax.pretrained.families import FAMILIES, read_architecture
from numeracy_jax.pretrained.tokenizer import Tokenizer
from numeracy_jax.tasks.task import Task, find_task
from numeracy_jax.training.hardware import local_hardware

FORMAT_VERSION = 1
MANIFEST = "numeracy.json"  # written last, since it marks a whole model
FILES = ("model.safetensors", "tokenizer.json", "tokenizer_config.json", "config.json", MANIFEST)
TAGGER = "tagger"  # the subfolder that holds a model's tagger, unless it is the bundled one


@dataclasses.dataclass(frozen=True)
class Manifest:
    format_version: int
    task: str
    family: str  # of the encoder
    settings: dict[str, Any]  # the task's
    results: dict[str, Any]  # the run's results.json

    @property
    def has_own_tagger(self) -> bool:
        return bool(self.results["config"]["tagger"])


def find_model(path: str) -> epath.Path:
    """The model folder at `path`, which may be a workdir."""
    folder = find_place(path)
    for candidate in (folder, folder / "model"):
        if (candidate / MANIFEST).exists():
            return candidate
    if (folder / "results.json").exists():
        raise NumeracyError(f"{path}: this run's model is gone (it has no model/{MANIFEST})")
    if (folder / "run.json").exists():
        raise NumeracyError(f"{path}: this run hasn't finished; run its command again to go on")
    if not folder.is_dir():
        raise NumeracyError(f"{path}: no such folder")
    raise NumeracyError(f"{path}: not a workdir or a whole export (it has no {MANIFEST})")


def write_model(
    folder: epath.Path, task: Task[Any, Any], params: Params, results: dict[str, Any]
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    backbone, settings = task.backbone, dataclasses.asdict(task.settings)
    weights.write_tensors(weights.to_tensors(params, backbone.family), folder)
    backbone.tokenizer.save(folder, has_sides=backbone.config.sides > 1)
    (folder / "config.json").write_text(json.dumps(_transformers_config(task), indent=2))
    manifest = Manifest(FORMAT_VERSION, task.name, backbone.family, settings, results)
    (folder / MANIFEST).write_text(json.dumps(dataclasses.asdict(manifest)))


def read_manifest(folder: epath.Path) -> Manifest:
    stored = read_json(folder / MANIFEST)
    with damage_reported(folder / MANIFEST):
        require_format(folder, stored["format_version"], FORMAT_VERSION)
        manifest = msgspec.convert(stored, Manifest)
        if manifest.has_own_tagger and not (folder / TAGGER).is_dir():
            raise NumeracyError(f"{folder}: this model's own {TAGGER}/ folder is missing")
        return manifest


def read_model(folder: epath.Path, tagger: Tagger, dtype: str) -> tuple[Task[Any, Any], Params]:
    manifest = read_manifest(folder)
    try:
        task_type = find_task(manifest.task)
    except NumeracyError as error:
        raise NumeracyError(f"{folder}: {error}; it may need a newer numeracy_jax") from error
    with damage_reported(folder / MANIFEST):
        settings: Any = msgspec.convert(manifest.settings, task_type.settings_type)
    with damage_reported(folder):
        task = task_type(settings, _read_backbone(folder, manifest.family, dtype), tagger)
        return task, _read_params(folder, task)


def _read_backbone(folder: epath.Path, family: str, dtype: str) -> Backbone:
    described = read_json(folder / "config.json") | {"model_type": family}
    config = read_architecture(described, str(folder))
    config = dataclasses.replace(config, dtype=dtype, backend=local_hardware().backend)
    with damage_reported(folder / "tokenizer*.json"):
        tokenizer = Tokenizer.load(folder)
    if tokenizer.size > config.vocab_size:  # JAX would clamp the ids without a word
        raise NumeracyError(f"{folder}: tokenizer.json has more tokens than the model knows")
    return Backbone(described, config, tokenizer)


def _read_params(folder: epath.Path, task: Task[Any, Any]) -> Params:
    shapes = jax.eval_shape(task.model.init, jax.random.key(0), task.example_batch())["params"]
    tensors, family = weights.read_tensors(folder), task.backbone.family
    wanted = {weights.tensor_name(path, family) for path in traverse_util.flatten_dict(shapes)}
    if unused := sorted(tensors.keys() - wanted):
        raise NumeracyError(f"{folder}: the model it describes has no place for {unused[0]}")
    return weights.from_tensors(tensors, shapes, family, str(folder))


def _transformers_config(task: Task[Any, Any]) -> dict[str, Any]:
    stale = ("_name_or_path", "architectures", "id2label", "label2id", "torch_dtype")
    described = {k: v for k, v in task.backbone.described.items() if k not in stale}
    head, entries = task.as_transformers() or ("", {})
    if head and not task.model.config.entities:
        entries = entries | {"architectures": [FAMILIES[task.backbone.family].class_name + head]}
    else:  # an unknown type makes the Auto classes refuse, rather than drop our weights
        entries = entries | {"model_type": f"numeracy-{task.name}"}
    return described | entries | {"dtype": "float32"}
