"""Finds the data files at a path, and tells when they have changed."""

import hashlib
import logging
import os
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from etils import epath

from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.places import find_place, is_remote
from numeracy_jax.formats.readers.table import FOREIGN_SUFFIXES, READABLE_SUFFIXES
from numeracy_jax.formats.row import list_names
from numeracy_jax.formats.source import NOT_DATA

SPLIT_NAMES = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["validation", "dev", "val", "valid"], "validation"),
    "test": "test",
}
_LEFT_BY_PROGRAMS = ("~$", "__macosx", "__pycache__", "_success", "thumbs.db", "desktop.ini")
_SAVED_BY_US = ("run.json", "numeracy.json")  # mark a workdir and an export


def data_files(path: str) -> list[str]:
    """The file at `path`, or the files of a kind that we read in a folder and its subfolders."""
    return _search(path)[0]


def named_files(path: str) -> dict[str, str | None]:
    """The data files, each with the split that its name gives. Logs what a folder has besides."""
    files, others = _search(path)
    splits = _with_splits(files, path)
    names = [_relative(other, path) for other in others]
    for name in names:
        # Without it, that split would be dealt from the training file.
        if _suffix(name) in FOREIGN_SUFFIXES and _split_in_name(name) not in (
            None,
            *splits.values(),
        ):
            raise NumeracyError(
                f"{path}: {name} is named for a split, but isn't of a kind that can be read"
                f" ({', '.join(READABLE_SUFFIXES)}): convert it, or move it out"
            )
    if names:
        message = "%s: skipped %d files of kinds that aren't read: %s"
        logging.getLogger(__name__).warning(message, path, len(names), list_names(names))
    return splits


def fingerprint(path: str) -> str:
    """Changes whenever the data at `path` does."""
    digest = hashlib.sha256()
    files = _with_splits(data_files(path), path)
    for file, split in files.items():
        if not (is_remote(file) or os.path.isfile(file)):  # it is read again, and on each restart
            raise NumeracyError(f"{file}: training needs a file or a folder, not a stream")
        digest.update(str(len(files) > 1 and split).encode())
        with epath.Path(file).open("rb") as stream:
            while block := stream.read(1 << 20):
                digest.update(block)
    return digest.hexdigest()[:16]


def _search(path: str) -> tuple[list[str], list[str]]:
    """The data files, and whatever else might have been meant as data."""
    place = find_place(path)
    if path != "-" and not place.exists():
        raise NumeracyError(f"{path}: no such file or folder")
    if not place.is_dir():
        return [os.path.expanduser(path)], []
    found = sorted(_walk(place, set()))
    files = [file for file in found if _is_readable(file)]
    others = [file for file in found if not _is_readable(file)]
    if not files:
        held = list_names([_relative(other, path) for other in others])
        raise NumeracyError(f"{path}: no data files in this folder; it holds {held}")
    return files, others


def _walk(folder: epath.Path, visited: set[str]) -> Iterator[str]:
    real = str(folder) if is_remote(folder) else os.path.realpath(folder)
    if real in visited:  # by a link
        return
    visited.add(real)
    for entry in sorted(folder.iterdir()):
        if entry.name.lower().startswith(NOT_DATA + _LEFT_BY_PROGRAMS):
            continue
        if not entry.is_dir():
            yield str(entry)
        elif not any((entry / mark).exists() for mark in _SAVED_BY_US):
            yield from _walk(entry, visited)


def _is_readable(file: str) -> bool:
    return _suffix(file) in (*READABLE_SUFFIXES, ".zip")


def _suffix(file: str) -> str:
    return PurePosixPath(file.lower().removesuffix(".gz")).suffix


def _with_splits(files: list[str], path: str) -> dict[str, str | None]:
    if len(files) == 1:
        return {files[0]: None}
    return {file: _split_in_name(_relative(file, path)) for file in files}


def _relative(file: str, path: str) -> str:
    return epath.Path(file).relative_to(find_place(path)).as_posix()


def _split_in_name(relative: str) -> str | None:
    """That of the file's own name, or else of the nearest subfolder's."""
    for name in reversed(relative.lower().split("/")):
        for word in re.findall("[a-z]+", name):
            if word in SPLIT_NAMES:
                return SPLIT_NAMES[word]
    return None
