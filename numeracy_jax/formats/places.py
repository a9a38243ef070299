"""Turns what a user typed into a path, on this machine or in a bucket."""

import os
from typing import TYPE_CHECKING, Any

from numeracy_jax.errors import NumeracyError, reason

if TYPE_CHECKING:  # it takes 0.1 s to import, which tagging a local file needn't pay
    from etils import epath


def is_remote(path: str | os.PathLike[str]) -> bool:
    return "://" in os.fspath(path)


def open_url(url: str, mode: str) -> Any:
    from etils import epath

    return epath.Path(url).open(mode)


def find_place(path: str) -> "epath.Path":
    """The path, which needn't exist. A bucket is tried at once, so that it fails in one line."""
    from etils import epath

    if not is_remote(path):
        return epath.Path(os.path.expanduser(path))
    try:
        place = epath.Path(path)
    except KeyError as error:
        raise NumeracyError(f"{path}: unsupported URL; give a local path or a gs:// one") from error
    try:
        place.exists()
    except Exception as error:  # each storage back end has exceptions of its own
        raise NumeracyError(f"{path}: can't reach it: {reason(error)}") from error
    return place
