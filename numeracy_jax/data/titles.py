"""Sentences that hold numbers: Numeracy-600K, the sample, and any file of text."""

import dataclasses
import logging
import re
from collections.abc import Iterator

from numeracy_jax.data import numeral_tables
from numeracy_jax.data.corpus import Corpus, Entry, checked, own_split
from numeracy_jax.data.numeracy_600k import LAYOUT
from numeracy_jax.data.sentences import sentence_spans
from numeracy_jax.data.texts import with_text
from numeracy_jax.formats.rows import Row

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, slots=True)
class Title:
    text: str
    target: tuple[int, int] | None = None  # the number to mask, where the data names one


def template(text: str) -> str:
    """What near-duplicates share: the letters, without case, digits or punctuation."""
    return re.sub(r"[\W\d_]+", "", text.casefold())


def parse_titles(rows: Iterator[Row]) -> Iterator[Entry[Title]]:
    misplaced = []
    for row in numeral_tables.once_each(rows):
        if isinstance(row.fields.get("article"), dict):  # an item of the sample
            article = row.fields["article"]["text"]
            sentences = [article[start:end].strip() for start, end in sentence_spans(article)]
            for text in (row.fields["headline"]["text"], *sentences):
                yield Entry(Title(text), article, own_split(row))
            continue
        row = with_text(row)
        if "text" not in row.fields:
            raise row.lacks("text")
        text, target = numeral_tables.tagged_text(row), None
        if text and {"number", "offset", "length"} <= row.fields.keys():
            start, length = (checked(row, row.fields[f], int, f) for f in ("offset", "length"))
            if text[start : start + length] == row.text("number"):
                target = (start, start + length)
            else:
                misplaced.append(row.where)
        yield Entry(Title(text, target), template(text), own_split(row))
    if misplaced:
        _log.warning(
            "%s: the number is not at its offset (%d such records), so any numeral is masked.",
            *(misplaced[0], len(misplaced)),
        )


TITLES = Corpus(
    "numeracy600k",
    Title,
    ("text",),
    parse_titles,
    alternatives=(LAYOUT,),
    key=lambda title: template(title.text),
)
