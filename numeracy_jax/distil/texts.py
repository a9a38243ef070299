"""The text that the bundled tagger may learn from, less everything that it is tested on."""

import dataclasses
import hashlib
import math
import re
from collections.abc import Iterator, Sequence

from numeracy_jax.data.corpus import SAMPLE, Entry
from numeracy_jax.data.folders import data_files
from numeracy_jax.data.labelled_texts import LABELLED_TEXTS, LabelledText, label_titles
from numeracy_jax.data.labels import squad_splits
from numeracy_jax.data.questions import squad_articles
from numeracy_jax.data.sentences import sentence_spans
from numeracy_jax.data.titles import TITLES, Title, template
from numeracy_jax.distil.written import written_sentences
from numeracy_jax.formats.rows import read_rows
from numeracy_jax.numerals.scanner import find_numerals

GATHERED = ("sample", "squad", "titles")
WRITTEN = ("written",)

_VALIDATION_ONE_IN = 8  # of the labelled training titles, which come without a validation split
_EASY_ONE_IN = 3  # of the texts whose numerals all look like years
_MOST_UNLABELLED = 200_000
_YEAR_LIKE = re.compile(r"1[5-9]\d\d|20[01]\d")


@dataclasses.dataclass(frozen=True)
class TaggerData:
    labelled: dict[tuple[str, str], list[LabelledText]]  # by source and split
    unlabelled: list[str]

    def split(self, name: str, sources: Sequence[str] = GATHERED) -> list[LabelledText]:
        return [text for source in sources for text in self.labelled.get((source, name), [])]


def gather_tagger_data(squad_path: str, title_paths: Sequence[str]) -> TaggerData:
    titles = [entry for path in title_paths for entry in _read_titles(path)]
    unseen = {entry.group for entry in titles if entry.split not in (None, "train")}
    sources = {
        "sample": LABELLED_TEXTS.read(SAMPLE),
        "squad": LABELLED_TEXTS.read(squad_path),
        "titles": list(_labelled_titles([entry.record.text for entry in titles], unseen)),
        "written": list(written_sentences()),
    }
    entries = [(name, e) for name, read in sources.items() for e in read if e.record.numerals]
    unseen |= {template(entry.record.text) for _, entry in entries if entry.split != "train"}

    labelled: dict[tuple[str, str], list[LabelledText]] = {}
    for source, (record, _, split) in entries:
        if split != "train" or template(record.text) not in unseen:
            labelled.setdefault((source, str(split)), []).append(record)
    known = {entry.record.text for _, entry in entries}
    candidates = [*(entry.record.text for entry in titles), *_squad_training_text(squad_path)]
    unlabelled = [
        text
        for text in dict.fromkeys(candidates)
        if text not in known and template(text) not in unseen and _is_worth_labelling(text)
    ]
    stride = max(1, math.ceil(len(unlabelled) / _MOST_UNLABELLED))
    return TaggerData(labelled, unlabelled[::stride])


def _read_titles(source: str) -> list[Entry[Title]]:
    """A path, or `path#column` for tables that keep their titles under another name."""
    path, _, column = source.partition("#")
    if not column:
        return TITLES.read(path)
    texts = (row.text(column) for file in data_files(path) for row in read_rows(file, [column]))
    return [Entry(Title(text), template(text)) for text in texts if re.search(r"\d", text)]


def _labelled_titles(titles: list[str], unseen: set[str]) -> Iterator[Entry[LabelledText]]:
    for entry in label_titles(titles):
        if entry.split != "train":
            yield entry
        elif template(entry.record.text) not in unseen:
            is_drawn = _is_drawn(entry.record.text, _VALIDATION_ONE_IN)
            yield entry._replace(split="validation" if is_drawn else "train")


def _is_drawn(text: str, one_in: int) -> bool:
    return hashlib.sha256(template(text).encode()).digest()[0] % one_in == 0


def _is_worth_labelling(text: str) -> bool:
    numerals = find_numerals(text)
    is_easy = all(_YEAR_LIKE.fullmatch(numeral.text) for numeral in numerals)
    return bool(numerals) and (not is_easy or _is_drawn(text, _EASY_ONE_IN))


def _squad_training_text(path: str) -> Iterator[str]:
    rows = (row for file in data_files(path) for row in read_rows(file))
    articles = (article for row in rows for article in squad_articles(row))
    training = (article for article in articles if squad_splits().get(article.title) == "train")
    for paragraph in (paragraph for article in training for paragraph in article.paragraphs):
        context = paragraph.context
        yield from (context[start:end].strip() for start, end in sentence_spans(context))
        yield from (asked.question for asked in paragraph.qas)
