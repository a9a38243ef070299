"""Opens a path, a URL or standard input for a reader, unpacking gzip and zip on the way."""

import codecs
import contextlib
import functools
import gzip
import io
import itertools
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any, BinaryIO, TextIO

from numeracy_jax.errors import NumeracyError, reason
from numeracy_jax.formats.places import is_remote, open_url

BLOCK_SIZE = 1 << 16  # characters; a whole JSON array may be on one line
NOT_DATA = (".", "readme", "license", "licence")  # macOS adds a "._" twin of every file

_MARKS = (  # UTF-32's come first, since one of them begins like UTF-16's
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
    ((codecs.BOM_UTF8,), "utf-8-sig"),
)
# UTF-16 without its mark is valid UTF-8, in which 12 would be a 1 and a 2.
_BETWEEN_NULS = re.compile("\0[^\0]\0")


class Source:
    """An open file. A reader takes its content once: as `lines`, `blocks` or `seekable` bytes."""

    def __init__(self, path: str, encoding: str | None, stack: contextlib.ExitStack):
        self.name = source_name(path)
        self._encoding, self._stack = encoding, stack
        self._bytes, inner_name = _open_bytes(path, stack)
        self._is_packed = inner_name != path.lower()
        self.suffix = PurePosixPath(inner_name).suffix
        self.head = ""  # the text that has been peeked at

    def peek_line(self) -> bool:
        """Adds a line, or a block of a long one, to `head`. False at the end of the file."""
        line = self._checked(self._text.readline(BLOCK_SIZE))
        self.head += line
        return bool(line)

    def lines(self) -> Iterator[str]:
        """Each line with its ending, which inside a table's cell is part of the text."""
        if len(self.head) >= BLOCK_SIZE:  # the peek may have stopped inside a line
            self.head += self._checked(self._text.readline())
        return itertools.chain(io.StringIO(self.head, newline=""), map(self._checked, self._text))

    def blocks(self) -> Iterator[str]:
        rest = iter(lambda: self._text.read(BLOCK_SIZE), "")
        return itertools.chain([self.head], map(self._checked, rest))

    def seekable(self) -> BinaryIO:
        """The bytes, for a format that keeps its index at the end."""
        if self._bytes.seekable() and not self._is_packed:
            return self._bytes
        copy = self._stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        shutil.copyfileobj(self._bytes, copy)
        copy.seek(0)
        return copy

    @functools.cached_property
    def _text(self) -> TextIO:
        stream = self._bytes
        if not hasattr(stream, "peek"):
            stream = io.BufferedReader(stream)
            self._stack.callback(stream.detach)
        start = stream.peek(4)
        marked = next((codec for marks, codec in _MARKS if start.startswith(marks)), None)
        text = io.TextIOWrapper(stream, marked or self._encoding or "utf-8", newline="")
        self._stack.callback(text.detach)  # or it would close standard input
        return text

    def _checked(self, text: str) -> str:
        if "\0" in text and not self._encoding and _BETWEEN_NULS.search(text):
            raise NumeracyError(
                f"{self.name}: it has NUL bytes between its characters, as UTF-16 does;"
                " name its encoding, as in --encoding=utf-16-le"
            )
        return text


def source_name(path: str) -> str:
    return "standard input" if path == "-" else path


@contextlib.contextmanager
def open_source(path: str, encoding: str | None = None) -> Iterator[Source]:
    """Text is in the encoding that its byte-order mark names, or else `encoding`, or UTF-8."""
    try:
        "a".encode(encoding or "utf-8")
    except LookupError as error:
        raise NumeracyError(f"unknown encoding {encoding!r}: try cp1252 or utf-16-le") from error
    with contextlib.ExitStack() as stack:
        try:
            source = Source(path, encoding, stack)
        except Exception as error:  # each storage back end has exceptions of its own
            raise NumeracyError(f"{source_name(path)}: can't read it: {reason(error)}") from error
        try:
            yield source
        except UnicodeError as error:
            raise NumeracyError(f"{source.name}: {_undecodable(error, encoding)}") from error
        except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
            raise NumeracyError(f"{source.name}: damaged or cut short: {reason(error)}") from error


def _undecodable(error: UnicodeError, encoding: str | None) -> str:
    if not isinstance(error, UnicodeDecodeError):  # UTF-16 or UTF-32, with no mark
        return f"{reason(error)}; give its byte order, as in --encoding=utf-16-le"
    nearby = repr(error.object[max(0, error.start - 20) : error.start + 20])[1:]
    name = (encoding or error.encoding).upper()
    return f"not {name} text, near {nearby}; name its encoding, as in --encoding=cp1252"


def _open_bytes(path: str, stack: contextlib.ExitStack) -> tuple[Any, str]:
    if path == "-":
        return sys.stdin.buffer, path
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
    names = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
    files = [name for name in names if not PurePosixPath(name).name.lower().startswith(NOT_DATA)]
    if len(files) != 1:
        found = ", ".join(files[:5]) or "none"
        raise NumeracyError(f"a zip must hold one data file, not {len(files)} ({found})")
    return files[0]
