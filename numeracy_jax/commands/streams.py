"""Feeds users' files to a command a chunk at a time, with progress."""

import contextlib
import itertools
import select
import sys
import time
from collections.abc import Iterable, Iterator, Sequence

from numeracy_jax.commands.options import Options
from numeracy_jax.data import numeracy_600k
from numeracy_jax.data.texts import EmptyTexts, with_texts
from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.output import Output
from numeracy_jax.formats.rows import Row, read_rows

Chunk = list[tuple[Row, str]]  # rows of one file, each with its text if that is all that is read

_PATIENCE = 2.0  # seconds before a job counts as long
_CHUNK_CHARACTERS = 1 << 20


def read_chunks(
    options: Options,
    paths: Sequence[str],
    fields: Sequence[str],
    size: int,
    alternatives: tuple[tuple[str, ...], ...] = (),
) -> Iterator[Chunk]:
    """A bad record raises its error after the records before it have been given.

    A lone field is a text, which a record may lack. The caller checks several fields itself.
    """
    empty = EmptyTexts()
    if list(fields) == ["text"]:
        alternatives = (numeracy_600k.LAYOUT,)
    for path in paths:
        rows = read_rows(
            path, fields, options.input_format, encoding=options.encoding, alternatives=alternatives
        )
        pairs = with_texts(rows, fields[0], empty) if len(fields) == 1 else ((r, "") for r in rows)
        yield from _chunks(pairs, size, may_pause=path == "-")
    empty.report("in which nothing is found")


def _chunks(pairs: Iterator[tuple[Row, str]], size: int, may_pause: bool) -> Iterator[Chunk]:
    chunk: Chunk = []
    characters = 0
    try:
        for pair in pairs:
            characters += sum(map(len, map(str, pair[0].fields.values())))  # all of it is held
            chunk.append(pair)
            is_full = len(chunk) == size or characters > _CHUNK_CHARACTERS
            if is_full or (may_pause and would_wait()):
                yield chunk
                chunk, characters = [], 0
    except NumeracyError:
        if chunk:
            yield chunk
        raise
    if chunk:
        yield chunk


def with_progress(chunks: Iterable[Chunk], output: Output) -> Iterator[Chunk]:
    """Shows a count on standard error once a job proves long, unless results scroll there."""
    if output.is_terminal:
        yield from chunks
        return
    chunks, began, done = iter(chunks), time.monotonic(), 0
    for chunk in chunks:
        yield chunk
        done += len(chunk)
        if time.monotonic() - began > _PATIENCE:
            break
    else:
        return
    if (following := next(chunks, None)) is None:
        return
    import tqdm  # short jobs needn't pay for the import

    pause = 0.2 if sys.stderr.isatty() else 30
    with tqdm.tqdm(initial=done, unit=" records", mininterval=pause, delay=pause) as bar:
        for chunk in itertools.chain([following], chunks):
            yield chunk
            bar.update(len(chunk))


def would_wait() -> bool:
    """Whether standard input has paused, as it does for someone who is typing."""
    with contextlib.suppress(OSError, ValueError):  # not a real file, or a pipe on Windows
        return not select.select([sys.stdin], [], [], 0)[0]
    return False
