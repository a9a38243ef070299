"""Feeds users' files to a command a chunk at a time, with progress."""

import contextlib
import logging
import select
import sys
import time
from collections.abc import Iterable, Iterator, Sequence

from numeracy_jax.errors import NumeracyError
from numeracy_jax.formats.rows import Row, read_rows

_PATIENCE = 2.0  # seconds before a job counts as long
_CHUNK_CHARACTERS = 1 << 20


def read_chunks(
    paths: Sequence[str],
    fields: Sequence[str],
    input_format: str | None,
    size: int,
    are_text: bool = True,  # or else the caller checks the fields
) -> Iterator[list[Row]]:
    """A bad record raises its error after the records before it have been given."""
    for path in paths or ["-"]:
        chunk: list[Row] = []
        characters = 0
        try:
            for row in read_rows(path, fields, input_format):
                for field in fields if are_text else ():
                    row.text(field)
                characters += sum(map(len, map(str, row.fields.values())))  # all of it is held
                chunk.append(row)
                is_full = len(chunk) == size or characters > _CHUNK_CHARACTERS
                if is_full or (path == "-" and _would_wait()):
                    yield chunk
                    chunk, characters = [], 0
        except NumeracyError:
            if chunk:
                yield chunk
            raise
        if chunk:
            yield chunk


def with_progress(chunks: Iterable[list[Row]], output: str | None) -> Iterator[list[Row]]:
    """Shows a count on standard error once a job proves long, unless results scroll there."""
    if output is None and sys.stdout.isatty():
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
    import tqdm  # short jobs needn't pay for the import

    pause = 0.2 if sys.stderr.isatty() else 30
    with tqdm.tqdm(initial=done, unit=" records", mininterval=pause, delay=pause) as bar:
        for chunk in chunks:
            yield chunk
            bar.update(len(chunk))


def _would_wait() -> bool:
    """Whether standard input has paused, as it does for someone who is typing."""
    with contextlib.suppress(OSError, ValueError):  # not a real file, or a pipe on Windows
        return not select.select([sys.stdin], [], [], 0)[0]
    return False


def suffix_of(output: str | None) -> str:
    return str(output).lower().removesuffix(".gz").rpartition(".")[2]


def warn_unless_named_for(format: str, output: str | None) -> None:
    if (suffix := suffix_of(output)) != format and suffix in ("csv", "tsv", "xlsx", "json"):
        logging.getLogger(__name__).warning("%s will hold %s, not %s.", output, format, suffix)
