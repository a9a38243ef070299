"""Output that is never left half-written under its final name."""

import contextlib
import gzip
import io
import os
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator
from typing import BinaryIO, cast

from numeracy_jax.errors import NumeracyError, reason
from numeracy_jax.formats.places import is_remote, open_url

_FATAL = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_drafts: dict[str, int] = {}  # unfinished files and folders, each with its process


@contextlib.contextmanager
def atomic_output(path: str | os.PathLike[str] | None) -> Iterator[BinaryIO]:
    """Standard output for None or "-", else a file that appears only if the block ends well.

    A name that ends in .gz is gzipped. BrokenPipeError is left for the caller to end quietly on.
    """
    name = "-" if path is None else os.fspath(path)
    try:
        with _destination(name) as stream:
            if name.lower().endswith(".gz"):
                # With no name or time in the header, the same data gives the same bytes.
                with gzip.GzipFile("", "wb", 6, stream, mtime=0) as packed:
                    yield cast(BinaryIO, packed)
            else:
                yield stream
            stream.flush()
    except OSError as error:
        # A failed write names no file. One that does is about the caller's other business.
        if isinstance(error, BrokenPipeError) or error.filename:
            raise
        raise _unwritable("standard output" if name == "-" else name, error) from error


@contextlib.contextmanager
def draft_in(folder: str | os.PathLike[str]) -> Iterator[str]:
    """A free, hidden name. Whatever is left under it goes at the end, even at a SIGTERM."""
    draft = os.path.join(folder, f".numeracy-{os.urandom(6).hex()}.partial")
    with _discarding_drafts_when_killed():
        _drafts[draft] = os.getpid()
        try:
            yield draft
        finally:
            _discard(draft)
            del _drafts[draft]


@contextlib.contextmanager
def _discarding_drafts_when_killed() -> Iterator[None]:
    """Takes over only the signals that would end the process with no `finally` run."""
    is_main = threading.current_thread() is threading.main_thread()  # only it may handle signals
    taken = [each for each in _FATAL if is_main and signal.getsignal(each) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, _discard_drafts_and_die)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


def _discard_drafts_and_die(number: int, frame: object) -> None:
    for draft, owner in list(_drafts.items()):
        if owner == os.getpid():  # a forked worker inherits this handler
            _discard(draft)
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    os._exit(128 + number)  # a container's first process is immune to its own signal


def _discard(draft: str) -> None:
    if os.path.isdir(draft):
        shutil.rmtree(draft, ignore_errors=True)
    with contextlib.suppress(OSError):
        os.remove(draft)


def _destination(name: str) -> contextlib.AbstractContextManager[BinaryIO]:
    if name == "-":
        return _standard_output()
    if is_remote(name):
        return _uploaded(name)
    is_special = os.path.exists(name) and not os.path.isfile(name)
    if is_special or not os.path.basename(name) or name.startswith(("/dev/std", "/dev/fd/")):
        with _reported(name):  # renaming would replace a device or a pipe, not write to it
            return open(name, "ab")
    return _renamed(name)


def _standard_output() -> contextlib.AbstractContextManager[BinaryIO]:
    """With a buffer of our own: under PYTHONUNBUFFERED, Python's would ignore a short write."""
    sys.stdout.flush()
    stream = sys.stdout.buffer
    if isinstance(getattr(stream, "raw", stream), io.FileIO):
        return open(stream.fileno(), "wb", 1 << 16, closefd=False)
    return contextlib.nullcontext(stream)


@contextlib.contextmanager
def _renamed(name: str) -> Iterator[BinaryIO]:
    target = os.path.realpath(name)  # write through a link rather than replace it
    with draft_in(os.path.dirname(target)) as draft:
        with _reported(name):
            stream = open(draft, "xb")  # noqa: SIM115
        with stream:
            with contextlib.suppress(OSError):
                shutil.copymode(target, draft)  # a private file stays private
            yield stream
        with _reported(name):
            os.replace(draft, target)


@contextlib.contextmanager
def _uploaded(url: str) -> Iterator[BinaryIO]:
    # Closing a bucket's object publishes it, even after an error, so the draft stays local.
    with tempfile.TemporaryFile() as draft:
        yield draft
        draft.seek(0)
        with _reported(url), open_url(url, "wb") as remote:
            shutil.copyfileobj(draft, remote)


@contextlib.contextmanager
def _reported(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each storage back end has exceptions of its own
        raise _unwritable(name, error) from error


def _unwritable(name: str, error: Exception) -> NumeracyError:
    return NumeracyError(f"{name}: can't write it: {reason(error)}")
