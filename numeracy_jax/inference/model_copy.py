"""Copies a saved model or a tagger, without the paths of the machine that trained it."""

import json
import os
from typing import Any

from etils import epath

from numeracy_jax.formats.json_file import read_json
from numeracy_jax.formats.places import find_place
from numeracy_jax.inference import saved_model
from numeracy_jax.pretrained.hub import public_name
from numeracy_jax.tagger import cascade

# A slash in these belongs to a name, such as the label N/A, and the model needs it whole.
_NO_PATHS = ("device", "settings", "id2label", "entity_types")


def copy_tagger(path: str, target: epath.Path) -> None:
    """Copies what `load_tagger` would open: a cascade, or a NuER model."""
    source = find_place(path)
    if not (source / cascade.MANIFEST).exists():
        copy_model(saved_model.find_model(path), target)
        return
    target.mkdir(parents=True, exist_ok=True)
    for file in (*source.glob("*.safetensors"), source / cascade.MANIFEST):
        (target / file.name).write_bytes(file.read_bytes())


def copy_model(source: epath.Path, target: epath.Path) -> None:
    target.mkdir(parents=True, exist_ok=True)
    if saved_model.read_manifest(source).has_own_tagger:
        copy_tagger(str(source / saved_model.TAGGER), target / saved_model.TAGGER)
    for name in saved_model.FILES:
        if name in ("config.json", saved_model.MANIFEST):
            described = _without_paths(read_json(source / name))
            (target / name).write_text(json.dumps(described, indent=2) + "\n")
        else:
            (target / name).write_bytes((source / name).read_bytes())


def _without_paths(value: Any, key: str = "") -> Any:
    """Of a path, only the last name stays."""
    if key in _NO_PATHS:
        return value
    match value:
        case dict():
            return {name: _without_paths(inner, name) for name, inner in value.items()}
        case list():
            return [_without_paths(inner, key) for inner in value]
        case str() if key in ("encoder", "init_from"):
            return public_name(value)
        case str() if "/" in value:
            return os.path.basename(value.rstrip("/")) or "."
    return value
