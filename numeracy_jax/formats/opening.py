"""Opens a path, a URL or standard input as text, unpacking gzip and zip on the way."""

import contextlib
import gzip
import io
import sys
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any, TextIO

from numeracy_jax.errors import NumeracyError, reason
from numeracy_jax.formats.places import is_remote, open_url


@contextlib.contextmanager
def open_text(path: str, source: str) -> Iterator[tuple[TextIO, str]]:
    """Gives the text and its lower-case extension. Errors call the file `source`."""
    with contextlib.ExitStack() as stack:
        try:
            stream, name = _open_bytes(path, stack)
        except Exception as error:  # each storage back end has exceptions of its own
            raise NumeracyError(f"{source}: can't read it: {reason(error)}") from error
        # Line ends are left alone: inside a CSV cell they are part of the text.
        text = io.TextIOWrapper(stream, encoding="utf-8-sig", newline="")
        try:
            yield text, PurePosixPath(name).suffix
        except UnicodeDecodeError as error:
            nearby = error.object[max(0, error.start - 20) : error.start + 20]
            message = f"not UTF-8 text, near {repr(nearby)[1:]}; save it as UTF-8"
            raise NumeracyError(f"{source}: {message}") from error
        except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
            raise NumeracyError(f"{source}: damaged or cut short: {reason(error)}") from error
        finally:
            if not text.closed:
                text.detach()  # or it would close standard input


def _open_bytes(path: str, stack: contextlib.ExitStack) -> tuple[Any, str]:
    if path == "-":
        return sys.stdin.buffer, ""
    stream = stack.enter_context(open_url(path, "rb") if is_remote(path) else open(path, "rb"))  # noqa: SIM115
    name = path.lower()
    if name.endswith(".zip"):
        archive = stack.enter_context(zipfile.ZipFile(stream))
        member = _only_data_file(archive)
        stream, name = stack.enter_context(archive.open(member)), member.lower()
    if name.endswith(".gz"):
        stream, name = stack.enter_context(gzip.open(stream)), name.removesuffix(".gz")  # noqa: SIM115
    return stream, name


def _only_data_file(archive: zipfile.ZipFile) -> str:
    extras = (".", "readme", "license", "licence")  # macOS adds a "._" twin of every file
    files = [
        entry.filename
        for entry in archive.infolist()
        if not entry.is_dir() and not PurePosixPath(entry.filename).name.lower().startswith(extras)
    ]
    if len(files) != 1:
        found = ", ".join(files[:5]) or "none"
        raise NumeracyError(f"a zip must hold one data file, not {len(files)} ({found})")
    return files[0]
