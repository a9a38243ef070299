"""The folder that holds a trained model: a workdir's `model/`, or an export."""

import dataclasses
import json
import re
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
from numeracy_jax.pretrained.backbone import Backbone, encoder_params
from numeracy_jax.pretrained.families import FAMILIES, read_architecture
from numeracy_jax.pretrained.tokenizer import Tokenizer
from numeracy_jax.tasks.lookup import TaskType
from numeracy_jax.tasks.task import Task, built_in_tasks, find_task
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

    @property
    def has_official_split(self) -> bool:
        return self.results["config"].get("data", {}).get("official_split", False)


def is_saved(path: str) -> bool:
    """Whether `path` is one of our workdirs or exports, whole or not."""
    folder = find_place(path)
    if (folder / MANIFEST).exists() or (folder / "model" / MANIFEST).exists():
        return True
    return (folder / "run.json").exists() and not (folder / "config.json").exists()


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


def read_model(
    folder: epath.Path, tagger: Tagger, dtype: str, own_task: TaskType | None = None
) -> tuple[Task[Any, Any], Params]:
    """A model of a user's task needs that as `own_task`: the folder only names it."""
    manifest = read_manifest(folder)
    if not own_task and manifest.task not in built_in_tasks():
        raise NumeracyError(
            f"{folder}: unknown task {manifest.task!r}; it may need a newer numeracy_jax, or if the"
            " task is your own, give its code as --task=FILE.py:CLASS (in Python, task=)"
        )
    task_type = own_task or find_task(manifest.task)
    if task_type.name != manifest.task:
        raise NumeracyError(f"{folder}: its task is {manifest.task!r}, not {task_type.name!r}")
    settings, backend = read_settings(folder, manifest, task_type), local_hardware().backend
    with damage_reported(folder):
        backbone = _read_backbone(folder, manifest.family, dtype=dtype, backend=backend)
        task = task_type(settings, backbone, tagger)
        return task, _read_params(folder, task)


def read_settings(folder: epath.Path, manifest: Manifest, task_type: TaskType) -> Any:
    with damage_reported(folder / MANIFEST):
        return msgspec.convert(manifest.settings, task_type.settings_type)


def read_encoder(folder: epath.Path, **options: Any) -> tuple[Backbone, Params]:
    """A saved model's encoder, as `load_pretrained` gives one. It needs none of the task's code."""
    family = read_manifest(folder).family
    with damage_reported(folder):
        backbone, tensors = _read_backbone(folder, family, **options), weights.read_tensors(folder)
    stack = re.compile(rf"\.{FAMILIES[family].layer_stack}\.(\d+)\.")
    layers = len(set(stack.findall(" ".join(tensors))))  # a task may have kept only the lowest
    if not layers:
        raise NumeracyError(f"{folder}: this model has no encoder to go on from")
    depth = {key: layers for key in ("num_hidden_layers", "n_layers") if key in backbone.described}
    config = dataclasses.replace(backbone.config, layers=layers)
    backbone = Backbone(backbone.described | depth, config, backbone.tokenizer)
    return backbone, encoder_params(backbone, tensors, str(folder))


def _read_backbone(folder: epath.Path, family: str, **options: Any) -> Backbone:
    described = read_json(folder / "config.json") | {"model_type": family}
    config = read_architecture(described, str(folder))
    config = dataclasses.replace(config, **options)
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
    stale = (
        "_name_or_path",
        "architectures",
        "id2label",
        "label2id",
        "torch_dtype",
        "entity_types",
    )
    described = {k: v for k, v in task.backbone.described.items() if k not in stale}
    head, entries = task.as_transformers() or ("", {})
    if head and not task.model.config.entities:
        entries = entries | {"architectures": [FAMILIES[task.backbone.family].class_name + head]}
    else:  # an unknown type makes the Auto classes refuse, rather than drop our weights
        entries = entries | {"model_type": f"numeracy-{task.name}"}
    return described | entries | {"dtype": "float32"}
