"""What a run starts from: a folder or a user's task by its content, a hub name by its commit."""

import dataclasses
import hashlib
from collections.abc import Mapping
from typing import Any

from etils import epath

from numeracy_jax.experiments.config import RunSettings
from numeracy_jax.formats.places import find_place
from numeracy_jax.inference import saved_model
from numeracy_jax.inference.model_files import model_files
from numeracy_jax.pretrained import hub
from numeracy_jax.tasks.lookup import is_built_in, source_digest

ENCODER, TAGGER, TASK = KEYS = ("encoder_version", "tagger_version", "task_version")  # in run.json

_COMMIT = "commit "


def of_folders(settings: RunSettings) -> dict[str, str]:
    """A folder that isn't there has no version, so a finished run outlives it."""
    files = {
        ENCODER: _encoder_files(settings.encoder) if _reads_encoder(settings) else [],
        TAGGER: model_files(settings.tagger),
    }
    return {key: f"files {_digest(listed)}" for key, listed in files.items() if listed}


def of_task(settings: RunSettings) -> dict[str, str]:
    """Or an edit to a user's own task would get the results of the code before it."""
    task = settings.task_type
    return {} if is_built_in(task) else {TASK: f"source {source_digest(task)}"}


def of_hub(settings: RunSettings, begun: Mapping[str, Any]) -> dict[str, str]:
    """The commit in `begun`, the workdir's run.json, or else the one that the name has now."""
    encoder = settings.encoder
    if not _reads_encoder(settings) or saved_model.is_saved(encoder) or not hub.is_on_hub(encoder):
        return {}
    return {ENCODER: begun.get(ENCODER) or _COMMIT + hub.revision(encoder)}


def pinned(settings: RunSettings, versions: Mapping[str, Any]) -> RunSettings:
    version = versions.get(ENCODER, "")
    if not version.startswith(_COMMIT):
        return settings
    encoder = hub.pinned(settings.encoder, version.removeprefix(_COMMIT))
    return dataclasses.replace(settings, encoder=encoder)


def _reads_encoder(settings: RunSettings) -> bool:
    return bool(settings.init_from) or settings.task_type.runs_encoder(settings.task_settings)


def _encoder_files(encoder: str) -> list[str]:
    is_workdir = (find_place(encoder) / "model" / saved_model.MANIFEST).exists()
    return hub.files_read(f"{encoder}/model" if is_workdir else encoder)


def _digest(files: list[str]) -> str:
    digest = hashlib.sha256()
    for file in files:
        with epath.Path(file).open("rb") as stream:
            while block := stream.read(1 << 20):
                digest.update(block)
    return digest.hexdigest()[:16]
