"""Settles where a command's results go, and in which format, before any work is done."""

import contextlib
import os
import posixpath
import stat
import sys
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import NamedTuple

from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.atomic import atomic_output
from numeracy_jax.formats.places import is_remote
from numeracy_jax.formats.readers.table import FOREIGN_SUFFIXES, READABLE_SUFFIXES
from numeracy_jax.formats.source import source_name
from numeracy_jax.formats.writers.result import Chunks, Spans
from numeracy_jax.formats.writers.table import WRITERS

# Names that promise a format. Any other, such as .txt or .out, may hold anything.
_PROMISES = {*READABLE_SUFFIXES, *FOREIGN_SUFFIXES} - {".txt"}


class Output(NamedTuple):
    path: str  # "-" for standard output
    format: str
    spans: Spans | None

    @property
    def is_terminal(self) -> bool:
        return self.path == "-" and sys.stdout.isatty()

    def write(self, chunks: Chunks) -> None:
        with atomic_output(self.path) as stream:
            WRITERS[self.format].write(chunks, stream, self.spans)


def choose_output(
    path: str | None,
    inputs: Iterable[str],
    format: str | None = None,
    usual: str = "jsonl",
    spans: Spans | None = None,
) -> Output:
    """Refuses to replace one of `inputs`, or to put a format under another's name.

    The format is `format`, or else what the name says, or else `usual`.
    """
    path = path or "-"
    refuse_overwriting(path, inputs)
    possible = output_formats(spans)
    suffix = PurePosixPath(path.lower().removesuffix(".gz")).suffix
    named = next((name for name in WRITERS if suffix in WRITERS[name].suffixes), None)
    if named not in possible and (named or suffix in _PROMISES):
        choices = ", ".join(first for name in possible for first in WRITERS[name].suffixes[:1])
        raise NumeracyError(f"{path}: can't write {suffix}; end the name in one of {choices}")
    if format and named and format != named:
        raise NumeracyError(f"{path}: the name says {named}, but --format says {format}")
    output = Output(path, format or named or usual, spans)
    if output.is_terminal and WRITERS[output.format].is_binary:
        raise NumeracyError(f"{output.format} isn't for a terminal: give --output")
    if output.is_terminal and spans and not format and not os.environ.get("NO_COLOR"):
        return output._replace(format="color")
    return output


def output_formats(spans: Spans | None) -> list[str]:
    return [name for name, writer in WRITERS.items() if spans or not writer.needs_spans]


def refuse_overwriting(output: str, inputs: Iterable[str]) -> None:
    """Sees through links, and through the shell's `<` and `>>`."""
    written = _identity(output, sys.stdout)
    if written is None:
        return
    for path in inputs:
        if _identity(path, sys.stdin) == written:
            name = "standard output" if output == "-" else output
            raise NumeracyError(
                f"{name} is also an input ({source_name(path)}): write to another file"
            )


def _identity(path: str, standard_stream: object) -> object:
    """What all the names of a file share. None for a device, a pipe or a file that isn't there."""
    if is_remote(path):
        return posixpath.normpath(path)
    with contextlib.suppress(OSError, ValueError, AttributeError):
        status = os.stat(standard_stream.fileno() if path == "-" else path)  # type: ignore[attr-defined]
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None
