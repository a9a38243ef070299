"""Finds a pretrained model's files, in a folder or on the Hugging Face hub."""

import contextlib
import os
import re
from collections.abc import Iterator
from typing import Any

from etils import epath

from numeracy_jax.errors import NumeracyError, reason
from numeracy_jax.formats.json_file import read_json
from numeracy_jax.formats.places import find_place
from numeracy_jax.pretrained.families import read_architecture

TOKENIZER_FILES = [
    "config.json",
    "tokenizer*",
    "vocab.*",
    "merges.txt",
    "*.model",
    "*_tokens*.json",
]
_HUB_NAME = re.compile(r"\w[\w.-]*(/[\w.-]+)?(@[\w./-]+)?")  # perhaps with a revision
_FILES = ["model.safetensors", "model-*.safetensors", *TOKENIZER_FILES]
# Without its tokenizer_config.json a cased model would load, and lower-case its input.
_ESSENTIAL = ("config.json", "tokenizer_config.json", "model*.safetensors")


class _NotServedError(NumeracyError):
    pass


def describe(encoder: str) -> dict[str, Any]:
    """A model's config.json, which costs no download of its weights."""
    if not is_on_hub(encoder) or _cached(encoder):
        return read_json(locate(encoder) / "config.json")
    return _download_config(encoder)


def locate(encoder: str) -> epath.Path:
    """The folder that holds `encoder`, after downloading it if it is a hub name."""
    folder = find_place(encoder)
    if is_on_hub(encoder):
        folder = _download(encoder)
    if not (folder / "config.json").exists():
        raise NumeracyError(f"encoder {encoder!r}: no such folder, or no config.json in it")
    return folder


def is_on_hub(encoder: str) -> bool:
    return bool(_HUB_NAME.fullmatch(encoder)) and not (find_place(encoder) / "config.json").exists()


def revision(encoder: str) -> str:
    """The commit that a hub name stands for now. It is downloaded if need be."""
    return locate(encoder).name  # the hub's cache names a snapshot's folder by its commit


def pinned(encoder: str, commit: str) -> str:
    return f"{encoder.partition('@')[0]}@{commit}"


def files_read(encoder: str) -> list[str]:
    """Those of a model's folder that loading it depends on."""
    folder = find_place(encoder)
    return sorted({str(file) for pattern in _FILES for file in folder.glob(pattern)})


def public_name(model: str) -> str:
    """A hub name as it is, and of a path only the last name."""
    if _HUB_NAME.fullmatch(model) and not os.path.isdir(model):
        return model
    return os.path.basename(model.rstrip("/"))


def _download(encoder: str) -> epath.Path:
    import huggingface_hub  # slow to import, and of no use for a folder

    cached = _cached(encoder)
    if cached and _is_whole(cached):
        return cached  # so a run starts at once and offline
    try:
        read_architecture(_download_config(encoder), encoder)  # refuses it before the long wait
        with _asking_for(encoder) as (name, wanted):
            folder = huggingface_hub.snapshot_download(name, revision=wanted, allow_patterns=_FILES)
        return epath.Path(folder)
    except _NotServedError:
        if cached:
            return cached  # if it lacks a shard or its vocabulary, loading it will say so
        raise


def _is_whole(folder: epath.Path) -> bool:
    vocabularies = (["tokenizer.json"], ["vocab.txt"], ["vocab.json", "merges.txt"])
    present = {file.name for file in folder.iterdir()}
    return any(present >= {"model.safetensors", *files} for files in vocabularies)


def _download_config(encoder: str) -> dict[str, Any]:
    import huggingface_hub

    with _asking_for(encoder) as (name, wanted):
        # A download would wait for ever on a hub that doesn't answer.
        patience = huggingface_hub.constants.HF_HUB_DOWNLOAD_TIMEOUT
        huggingface_hub.HfApi().model_info(name, revision=wanted, timeout=patience)
        file = huggingface_hub.hf_hub_download(name, "config.json", revision=wanted)
    return read_json(epath.Path(file))


@contextlib.contextmanager
def _asking_for(encoder: str) -> Iterator[tuple[str, str | None]]:
    try:
        yield _name_and_revision(encoder)
    except Exception as error:  # the HTTP client's errors have no base in common with the hub's
        raise _NotServedError(
            f"{encoder!r} is not a model folder, and the Hugging Face hub can't be reached"
            f" or doesn't serve it ({type(error).__name__}: {reason(error)})"
        ) from error


def _name_and_revision(encoder: str) -> tuple[str, str | None]:
    name, _, wanted = encoder.partition("@")
    return name, wanted or None


def _cached(encoder: str) -> epath.Path | None:
    """The model's folder in the hub's cache, unless a download left it plainly incomplete."""
    import huggingface_hub

    name, wanted = _name_and_revision(encoder)
    with contextlib.suppress(ValueError):  # not a valid name, which the hub will explain
        file = huggingface_hub.try_to_load_from_cache(name, "config.json", revision=wanted)
        if isinstance(file, str):
            folder = epath.Path(file).parent
            if all(any(folder.glob(pattern)) for pattern in _ESSENTIAL):
                return folder
    return None
