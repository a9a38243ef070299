"""A Hugging Face model with a head, run as it is.

A task runs one kind of head if its folder has a `stock.py`, with `HEAD`, the end of the head's
class name in transformers, and `build(backbone, tagger)`, which gives the task.
"""

import importlib
import os
from types import ModuleType
from typing import Any

import jax
from etils import epath

from numeracy_jax import tasks
from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.json_file import read_json
from numeracy_jax.formats.places import find_place
from numeracy_jax.inference import saved_model
from numeracy_jax.inference.damage import damage_reported
from numeracy_jax.models.batch import Params
from numeracy_jax.numerals.numeral import Tagger
from numeracy_jax.pretrained import hub, weights
from numeracy_jax.pretrained.backbone import read_backbone
from numeracy_jax.tasks.task import Task, built_in_tasks
from numeracy_jax.training.hardware import local_hardware


def is_stock(name: str) -> bool:
    """Whether `name` is a folder in Hugging Face's layout, or OWNER/NAME on the hub."""
    if saved_model.is_saved(name):
        return False
    if (find_place(name) / "config.json").exists():
        return True
    owner, slash, _ = name.partition("/")
    return bool(slash) and hub.is_on_hub(name) and not os.path.exists(owner)  # as runs/ does


def locate(name: str) -> epath.Path:
    """The model's folder. One that can't run as it is is refused before its weights download."""
    _adapter(hub.describe(name), name)
    return hub.locate(name)


def read_stock_model(
    folder: epath.Path, name: str, tagger: Tagger, dtype: str
) -> tuple[Task[Any, Any], Params]:
    adapter = _adapter(read_json(folder / "config.json"), name)
    with damage_reported(name):
        backbone = read_backbone(folder, name, dtype=dtype, backend=local_hardware().backend)
        task = adapter.build(backbone, tagger)
    shapes = jax.eval_shape(task.model.init, jax.random.key(0), task.example_batch())["params"]
    return task, weights.from_tensors(weights.read_tensors(folder), shapes, backbone.family, name)


def _adapter(described: dict[str, Any], name: str) -> ModuleType:
    if str(described.get("model_type")).startswith("numeracy-"):
        raise NumeracyError(f"{name}: not a whole export (it has no {saved_model.MANIFEST})")
    classes, heads = described.get("architectures") or [], []
    for task in built_in_tasks():
        if os.path.exists(os.path.join(tasks.__path__[0], task, "stock.py")):
            adapter = importlib.import_module(f"{tasks.__name__}.{task}.stock")
            if any(each.endswith(adapter.HEAD) for each in classes):
                return adapter
            heads.append(f"*{adapter.HEAD}")
    raise NumeracyError(
        f"{name} is a {', '.join(classes) or 'model without a head'}, and only"
        f" {' and '.join(heads)} run as they are: train it first, as --config.encoder"
    )
