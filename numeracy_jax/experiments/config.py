"""The keys that every config has, and the typed view of a config that a run reads."""

import dataclasses
import difflib
from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal

import ml_collections
import msgspec
from flax import traverse_util

from numeracy_jax.errors import NumeracyError
from numeracy_jax.tasks.lookup import TaskType, import_task, reference_to
from numeracy_jax.training.settings import TrainSettings

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MINILM_READER = "cross-encoder/ms-marco-MiniLM-L6-v2"  # as small, but has read questions with texts


@dataclasses.dataclass(frozen=True)
class DataSettings:
    path: str = ""  # a file or folder; without one, the sample or the public download
    sample: bool = False  # use the bundled sample when there is no path
    official_split: bool = False  # test on the dev file, and validate on part of the training file
    train_limit: Annotated[int, msgspec.Meta(ge=0)] = 0  # records drawn by the seed; 0 is all
    extra_path: str = ""  # more to train on, mixed in
    pretrain_path: str = ""  # more to train on, first
    pretrain_on_rest: bool = False  # first train on what the task leaves out of its training split
    out_of_domain_path: str = ""  # more to test on
    encoding: str = ""  # of text files that aren't UTF-8 and have no byte-order mark


@dataclasses.dataclass(frozen=True)
class RunSettings:
    task: str  # one of our names, FILE.py:CLASS or MODULE:CLASS
    model: dict[str, Any]  # the task's own settings
    preset: str = ""
    seed: Annotated[int, msgspec.Meta(ge=0, lt=2**32)] = 0
    encoder: str = MINILM  # a hub name or a folder
    init_from: str = ""  # a trained model to go on from. It is then the encoder too
    tagger: str = ""  # a trained NuER model, in place of the bundled tagger
    precision: Literal["auto", "bfloat16", "float32"] = "auto"
    data: DataSettings = DataSettings()
    train: TrainSettings = dataclasses.field(default_factory=TrainSettings)

    @property
    def task_type(self) -> TaskType:
        return import_task(self.task)

    @property
    def task_settings(self) -> Any:
        return _convert(self.model, self.task_type.settings_type, "config.model")


def make_config(
    task: str | TaskType, preset: str, presets: Mapping[str, Mapping[str, Any]]
) -> ml_collections.ConfigDict:
    """The defaults, under one of `presets`: each a map from dotted keys to values."""
    task = reference_to(task)
    if preset not in presets:
        names = ", ".join(filter(None, presets))
        raise NumeracyError(f"{task} has no preset {preset!r}: choose from {names}")
    model = dataclasses.asdict(import_task(task).settings_type())
    config = ml_collections.ConfigDict(dataclasses.asdict(RunSettings(task, model, preset)))
    config.lock()
    known = traverse_util.flatten_dict(config.to_dict(), sep=".")
    for key in presets[preset]:
        require_key(key, known, f"preset {preset!r}: ")
    config.update_from_flattened_dict(presets[preset])
    return config


def read_config(config: ml_collections.ConfigDict) -> RunSettings:
    settings = _convert(config.to_dict(), RunSettings, "config")
    # Converting drops the keys that it doesn't know, and a config file can make up any.
    model = dataclasses.asdict(settings.task_type.settings_type())
    known = traverse_util.flatten_dict(dataclasses.asdict(settings) | {"model": model}, sep=".")
    for key in traverse_util.flatten_dict(config.to_dict(), sep="."):
        require_key(key, known, "config.")
    model = dataclasses.asdict(settings.task_settings)
    return dataclasses.replace(
        settings, model=model, encoder=settings.init_from or settings.encoder
    )


def require_key(key: str, known: Collection[str], prefix: str) -> None:
    """Refuses an unknown key, and suggests the one that was meant."""
    if key in known:
        return
    close = [name for name in known if name.endswith(f".{key}")]
    close += difflib.get_close_matches(key, known, n=1)
    advice = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(known)}"
    raise NumeracyError(f"{prefix}{key}: no such key; {advice}")


def _convert(values: dict[str, Any], kind: Any, name: str) -> Any:
    try:
        return msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        raise NumeracyError(f"bad setting: {str(error).replace('$', name)}") from error
