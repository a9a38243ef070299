"""Turns what a user typed into a path, on this machine or in a bucket."""

import contextlib
import os
from typing import TYPE_CHECKING, Any

from numeracy_jax.errors import NumeracyError, reason

if TYPE_CHECKING:  # it takes 0.1 s to import, which tagging a local file needn't pay
    from etils import epath


def is_remote(path: str | os.PathLike[str]) -> bool:
    return "://" in os.fspath(path)


def open_url(url: str, mode: str) -> Any:
    return _remote_path(url).open(mode)


def file_system(url: str | os.PathLike[str]) -> Any:
    """The fsspec client behind `epath`, and so behind Orbax, with its cache of listings off.

    gcsfs would keep a folder's listing for ever, and never see what other hosts write there.
    """
    from etils.epath import backend

    client = backend.fsspec_backend.fs(url)
    if client.dircache.use_listings_cache:
        client.dircache.use_listings_cache = False
        client.dircache.clear()
    return client


def find_place(path: str) -> "epath.Path":
    """The path, which needn't exist. A bucket is tried at once, so that it fails in one line."""
    from etils import epath

    if not is_remote(path):
        return epath.Path(os.path.expanduser(path))
    try:
        epath.Path(path)
    except KeyError as error:
        raise NumeracyError(f"{path}: unsupported URL; give a local path or a gs:// one") from error
    try:
        place = _remote_path(path)
        place.exists()
    except Exception as error:  # each storage back end has exceptions of its own
        raise NumeracyError(f"{path}: can't reach it: {reason(error)}") from error
    return place


def _remote_path(url: str) -> "epath.Path":
    from etils import epath

    if url.startswith("gs://"):
        with contextlib.suppress(ImportError):  # without gcsfs, epath may go by TensorFlow
            file_system(url)
    return epath.Path(url)
