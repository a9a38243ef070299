"""Goes on from a trained model: a run, an export, or a model of the hub or in its layout."""

import logging
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from flax import traverse_util

from numeracy_jax.data.tagged_tokens import label_of
from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.json_file import read_json
from numeracy_jax.inference import saved_model
from numeracy_jax.inference.loading import tagger_of
from numeracy_jax.models.batch import Params
from numeracy_jax.pretrained import hub, weights
from numeracy_jax.pretrained.backbone import Backbone, load_pretrained
from numeracy_jax.pretrained.families import FAMILIES
from numeracy_jax.tasks.task import ENTITY_TABLE, Task, WeightLabels

_log = logging.getLogger(__name__)

_Path = tuple[str, ...]
_Labels = Sequence[Hashable] | None

_STOCK_HEADS = ("ForQuestionAnswering", "ForTokenClassification")


class _Head(NamedTuple):
    """A trained model's weights, other than those of a plain encoder."""

    tensors: weights.Tensors
    labels: WeightLabels
    is_usable: bool = True  # another task's weights mean something else, whatever their names


def load_encoder(name: str, keeps_head: bool, **options: Any) -> tuple[Backbone, Params]:
    """The encoder of any model. `options` are fields of the EncoderConfig."""
    if saved_model.is_saved(name):
        backbone, params = saved_model.read_encoder(saved_model.find_model(name), **options)
        has_head = True
    else:
        backbone, params = load_pretrained(name, **options)
        classes = backbone.described.get("architectures") or []
        has_head = any(each.endswith(_STOCK_HEADS) for each in classes)
    if has_head and not keeps_head:
        _log.warning(
            "The encoder %s has a trained head, which is left out. To keep it, name the model as"
            " init_from.",
            name,
        )
    return backbone, params


def with_trained_head(params: Params, task: Task[Any, Any], name: str) -> Params:
    """Takes from the model `name` each weight that fits, and logs what is loaded and what is new.

    Where a weight's rows stand for labels, they are matched by label and not by position.
    """
    head, labels = _read_head(name, task), task.weight_labels()
    flat, family = traverse_util.flatten_dict(params), task.backbone.family
    has_encoder = task.runs_encoder(task.settings)
    loaded = ["the encoder"] if has_encoder else []
    new, unused = [], set(head.tensors)
    for path in filter(_is_in_head, flat):
        tensor = weights.tensor_name(path, family)
        rows = np.array(flat[path].T if path[-1] == "kernel" else flat[path], ndmin=1)
        pairs = []
        if head.is_usable and tensor in head.tensors:
            trained = np.atleast_1d(head.tensors[tensor])
            trained_labels = _labels_at(head.labels, path)
            pairs = _same_rows(rows, _labels_at(labels, path), trained, trained_labels)
        if not pairs:
            new.append(_module(tensor))
            continue
        here, there = map(list, zip(*pairs, strict=True))
        rows[here] = trained[there]
        flat[path] = (rows.T if path[-1] == "kernel" else rows).reshape(flat[path].shape).copy()
        unused.remove(tensor)
        if len(pairs) == len(rows):
            loaded.append(_module(tensor))
        else:
            loaded.append(f"{_module(tensor)} for {len(pairs)} of {len(rows)} labels")
            new.append(f"{_module(tensor)} for the other {len(rows) - len(pairs)}")
    if not loaded:
        raise NumeracyError(f"init_from: none of the weights of {name} fit this {task.name} model")
    _log.info(
        "From %s, loaded: %s. New: %s. Left out: %s.",
        *(name, _listed(loaded), _listed(new), _listed(map(_module, sorted(unused)))),
    )
    return traverse_util.unflatten_dict(flat)


def _read_head(name: str, task: Task[Any, Any]) -> _Head:
    if not saved_model.is_saved(name):
        folder = hub.locate(name)
        described = read_json(folder / "config.json")
        tensors = _outside_encoder(weights.read_tensors(folder), described["model_type"])
        return _Head(tensors, {("classifier",): _stock_labels(described)})
    folder = saved_model.find_model(name)
    manifest = saved_model.read_manifest(folder)
    tensors = _outside_encoder(weights.read_tensors(folder), manifest.family)
    if manifest.task != task.name:
        return _Head(tensors, {}, is_usable=False)
    settings = saved_model.read_settings(folder, manifest, type(task))
    trained = type(task)(settings, task.backbone, tagger_of(folder))
    return _Head(tensors, trained.weight_labels())


def _outside_encoder(tensors: weights.Tensors, family: str) -> weights.Tensors:
    names = FAMILIES[family]
    inside = (f"{names.prefix}.", "embeddings.", "pooler.", "final_norm.", f"{names.layer_stack}.")
    return {
        name: tensor
        for name, tensor in tensors.items()
        if not name.startswith(inside) or "entity_embeddings" in name
    }


def _stock_labels(described: dict[str, Any]) -> list[str]:
    named = described.get("id2label") or {}
    tags = [named.get(str(row), "") for row in range(len(named))]
    # A numeral is read at its first token, so B-YEAR stands for YEAR, and I-YEAR only without it.
    begun = {label_of(tag) for tag in tags if tag.startswith("B-")}
    return [
        label_of(tag) if tag.startswith("B-") or label_of(tag) not in begun else tag for tag in tags
    ]


def _is_in_head(path: _Path) -> bool:
    return path[0] != "encoder" or path == ENTITY_TABLE


def _labels_at(labels: WeightLabels, path: _Path) -> _Labels:
    return next((found for start, found in labels.items() if path[: len(start)] == start), None)


def _same_rows(
    rows: np.ndarray, labels: _Labels, trained: np.ndarray, trained_labels: _Labels
) -> list[tuple[int, int]]:
    """Pairs each row with the trained one that means the same, if there is one."""
    if rows.shape[1:] != trained.shape[1:]:
        return []
    if labels is None:
        return [(row, row) for row in range(len(rows))] if len(rows) == len(trained) else []
    if trained_labels is None or len(trained_labels) != len(trained):
        return []
    index = {_caseless(label): row for row, label in enumerate(trained_labels)}
    wanted = map(_caseless, labels)
    return [(row, index[label]) for row, label in enumerate(wanted) if label in index]


def _caseless(label: Hashable) -> Hashable:
    return label.casefold() if isinstance(label, str) else label


def _module(tensor: str) -> str:
    if "entity_embeddings" in tensor:
        return "entity_embeddings"
    return tensor.partition(".")[0]


def _listed(names: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(names)) or "nothing"
