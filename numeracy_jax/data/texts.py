"""Reads records that are each one text, some of which may be missing."""

import dataclasses
import itertools
import json
import logging
import re
import tempfile
from collections.abc import Iterator, Sequence

from numeracy_jax.data.numeracy_600k import with_title_as_text
from numeracy_jax.formats.row import Row, mend_surrogates

_IDEOGRAPH = re.compile("[\u3040-\u9fff]")


@dataclasses.dataclass
class EmptyTexts:
    """Counts the records whose text is null, NaN, blank or absent."""

    count: int = 0
    first: str = ""

    def add(self, row: Row) -> None:
        self.count += 1
        self.first = self.first or row.where

    def report(self, fate: str) -> None:
        if self.count:
            message = "Records with no text, %s: %d (the first is %s)."
            logging.getLogger(__name__).warning(message, fate, self.count, self.first)


def with_texts(rows: Iterator[Row], field: str, empty: EmptyTexts) -> Iterator[tuple[Row, str]]:
    """Each row of one file with its text, which is "" where it has none.

    A field that no row has is an error, and then no row is given.
    """
    for row in _once_one_has(field, rows):
        text = row.fields.get(field)
        if type(text) is not str or not text.isascii():
            text = _holder(row, field).text_or_empty(field)
        if not text or text.isspace():
            empty.add(row)
        yield row, text


def with_text(row: Row) -> Row:
    """Gives a `text` to a row that keeps it under another name, or as `tokens`."""
    tokens = row.fields.get("tokens")
    if "text" in row.fields or not isinstance(tokens, list):
        return with_title_as_text(row)
    text, _ = join_tokens(list(map(str, tokens)))
    return row._replace(fields=row.fields | {"text": text})


def join_tokens(tokens: Sequence[str]) -> tuple[str, list[int]]:
    """The tokens as one text, and where each of them starts in it."""
    # Chinese and Japanese are tagged a character at a time, and 2 0 1 2 would be four numerals.
    are_characters = all(len(token) == 1 for token in tokens)
    space = "" if are_characters and any(map(_IDEOGRAPH.match, tokens)) else " "
    starts = itertools.accumulate((len(token) + len(space) for token in tokens[:-1]), initial=0)
    return mend_surrogates(space.join(tokens)), list(starts)


def _holder(row: Row, field: str) -> Row:
    return with_text(row) if field == "text" else row


def _once_one_has(field: str, rows: Iterator[Row]) -> Iterator[Row]:
    first = next(rows, None)
    if first is None:
        return
    if field in _holder(first, field).fields:
        yield first
    elif first.schema is not None:
        raise first.lacks(field)
    else:
        # Only JSON lets records differ. They wait on disk, since a mistyped name holds them all.
        with tempfile.SpooledTemporaryFile(1 << 20, "w+") as waiting:
            for row in rows:
                waiting.write(json.dumps(row) + "\n")
                if field in _holder(row, field).fields:
                    break
            else:
                raise first.lacks(field)
            yield first
            waiting.seek(0)
            yield from (Row(*json.loads(line)) for line in waiting)
    yield from rows
