"""Texts whose numerals have types: SQuAD-Num's labels, the sample, and users' own."""

import bisect
import dataclasses
import functools
import hashlib
import itertools
import logging
import operator
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from numeracy_jax.data import numeral_tables, tagged_tokens
from numeracy_jax.data.corpus import SAMPLE, Corpus, Entry, checked, own_split
from numeracy_jax.data.labels import squad_labels, text_key, title_labels
from numeracy_jax.data.questions import Article, item_parts, squad_articles
from numeracy_jax.data.texts import EmptyTexts
from numeracy_jax.formats.row import list_names
from numeracy_jax.formats.rows import Row
from numeracy_jax.numerals.scanner import find_numerals
from numeracy_jax.numerals.types import ALL_TYPES, OTHER

_log = logging.getLogger(__name__)

UNTYPED = ""


class _Given(NamedTuple):
    """A label, as a user's file may have it."""

    start: int
    end: int
    type: str | int | bool | None


class Label(NamedTuple):
    start: int
    end: int
    type: str  # UNTYPED for a numeral that is neither learned from nor scored


@dataclasses.dataclass(frozen=True)
class LabelledText:
    text: str
    numerals: tuple[Label, ...] = ()
    extra: bool = False  # added to our labels for its rare types; not in the paper's protocol
    own: bool = dataclasses.field(default=False, compare=False)  # labelled by the user, not by us

    def has_label_at(self, start: int, end: int) -> bool:
        after = bisect.bisect_right(self.numerals, start, key=lambda label: label.end)
        return after < len(self.numerals) and self.numerals[after].start < end


class Labelling(NamedTuple):
    """Where a user's file keeps its labels, and which labels it may have."""

    field: str = "type"  # of a numeral, or the list of tags beside `tokens`
    is_own: bool = False  # any labels, rather than our thirteen types
    tag_names: tuple[str, ...] = ()  # what integer tags stand for


@functools.cache  # a corpus finds its builder by identity
def labelled_texts(labelling: Labelling) -> Corpus[LabelledText]:
    name = "squad_num_labels"
    if labelling != Labelling():  # the same files give other records, which are cached apart
        name = f"labelled_texts_{hashlib.sha256(repr(labelling).encode()).hexdigest()[:8]}"
    return Corpus(
        name,
        LabelledText,
        ("text", "numerals"),
        functools.partial(_parse, labelling),
        alternatives=(
            numeral_tables.layout(labelling.field),
            *tagged_tokens.layouts(labelling.field),
        ),
        key=operator.attrgetter("text"),
    )


def _parse(labelling: Labelling, rows: Iterator[Row]) -> Iterator[Entry[LabelledText]]:
    strays: list[str] = []
    empty, untyped = EmptyTexts(), 0
    rows = tagged_tokens.as_records(rows, labelling.field, labelling.tag_names)
    for row in numeral_tables.as_records(rows, labelling.field):
        if articles := squad_articles(row):
            yield from _squad_stretches(row, articles)
        elif isinstance(row.fields.get("article"), dict):  # an item of the sample
            headline = checked(row, row.fields.get("headline"), dict[str, Any], "headline")
            article, questions = item_parts(row)
            for part in (row._replace(fields=headline), article, *questions):
                yield Entry(_labelled(part, labelling), article.text("text"), own_split(row))
        elif _has_no_text(row):
            empty.add(row)
        else:
            record = _labelled(row, labelling)
            types = [label.type for label in record.numerals]
            untyped += types.count(UNTYPED)
            if types and not any(types):
                continue
            strays += (f"{row.where}: {text!r}" for text in _misplaced_labels(record))
            yield Entry(record, record.text, own_split(row))
    empty.report("which are left out")
    if untyped:
        _log.warning("%s: %d numerals have no type, and are left out.", row.source, untyped)
    if strays:
        _log.warning(
            "%s is labelled but isn't a whole numeral (%d such labels). Offsets count"
            " characters from 0, end exclusive.",
            *(strays[0], len(strays)),
        )


def label_titles(titles: Iterable[str]) -> Iterator[Entry[LabelledText]]:
    """Those of `titles` that we have labels for."""
    for title in dict.fromkeys(" ".join(title.split()) for title in titles):
        if found := title_labels().get(text_key(title)):
            labels = tuple(Label(*label) for label in found["numerals"])
            yield Entry(LabelledText(title, labels), title, found["split"])


def _has_no_text(row: Row) -> bool:
    is_unlabelled = row.fields.get("numerals") in ([], "[]")
    return is_unlabelled and "text" in row.fields and not numeral_tables.tagged_text(row).strip()


def _labelled(row: Row, labelling: Labelling) -> LabelledText:
    text, labels = numeral_tables.tagged_text(row) or row.text("text"), []
    for given in checked(row, row.fields.get("numerals"), list[Any], "numerals"):
        parts = given
        if isinstance(given, dict):
            if labelling.field not in given:
                raise row.error(
                    f"the numeral at {given.get('start')}:{given.get('end')} has no"
                    f" {labelling.field}; its fields are {list_names(given)}"
                )
            parts = [given.get("start"), given.get("end"), given[labelling.field]]
        start, end, kind = checked(row, parts, _Given, "start, end or type of a numeral")
        if not 0 <= start < end <= len(text):
            raise row.error(f"the numeral at {start}:{end} lies outside the text")
        if isinstance(given, dict) and given.get("text") not in (None, text[start:end]):
            raise row.error(f"the numeral {given['text']!r} isn't at {start}:{end}")
        labels.append(Label(start, end, _label_name(row, kind, labelling.is_own)))
    for one, other in itertools.pairwise(sorted(labels)):
        if other.start < one.end:
            raise row.error(f"the labels at {one.start} and {other.start} overlap")
    return LabelledText(text, tuple(sorted(labels)), own=row.source != SAMPLE)


def _label_name(row: Row, given: str | int | None, is_own: bool) -> str:
    # `tag` writes null for a language that it doesn't know.
    name = UNTYPED if given is None else str(given).strip()
    if name.upper() in (OTHER, tagged_tokens.OUTSIDE):
        return OTHER
    if is_own:
        return name
    if name.upper() not in (*ALL_TYPES, UNTYPED):
        raise row.error(
            f"unknown type {given!r}: choose from {', '.join(ALL_TYPES)}, or train on your own"
            " labels with --config.model.scheme=own"
        )
    return name.upper()


def _misplaced_labels(record: LabelledText) -> Iterator[str]:
    text = record.text
    for start, end, _ in record.numerals:
        span = text[start:end]
        is_cut = any(at and re.fullmatch("[0-9]{2}", text[at - 1 : at + 1]) for at in (start, end))
        if is_cut or span != span.strip() or not (span[0].isdigit() or find_numerals(span)):
            yield span


def _squad_stretches(row: Row, articles: list[Article]) -> Iterator[Entry[LabelledText]]:
    texts = {
        text_key(text): (text, article.title)
        for article in articles
        for paragraph in article.paragraphs
        for text in (paragraph.context, *(asked.question for asked in paragraph.qas))
    }
    matched = [key for key in texts if key in squad_labels()]
    _log.info(
        "%s holds %d of the %d SQuAD texts that have labels.",
        *(row.source, len(matched), len(squad_labels())),
    )
    for key in matched:
        text, title = texts[key]
        for stretch in squad_labels()[key]:
            start, end = stretch["start"], stretch["end"]
            labels = tuple(Label(s - start, e - start, kind) for s, e, kind in stretch["numerals"])
            record = LabelledText(text[start:end], labels, stretch["part"] == "extra_sentence")
            yield Entry(record, title, stretch["split"])


LABELLED_TEXTS = labelled_texts(Labelling())
