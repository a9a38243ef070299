"""A headline with a number blanked out, and how it is written in NQuAD's official layout."""

import bisect
import dataclasses
import functools
import re
from typing import Any

from numeracy_jax.data.corpus import checked
from numeracy_jax.data.sentences import sentence_spans
from numeracy_jax.formats.rows import Row
from numeracy_jax.numerals.numeral import Numeral
from numeracy_jax.numerals.scanner import find_numerals

BLANK = "___"
BLANKS = re.compile("_{3,}")

Span = tuple[int, int]

_OFFICIAL_NAMES = {"article": "news_article", "stem": "question_stem", "options": "answer_options"}
LAYOUTS = (tuple(_OFFICIAL_NAMES), tuple(_OFFICIAL_NAMES.values()))  # a question's columns
# NQuAD's "sentences" are clauses. The comma of 1，200 ends none.
_CLAUSE = re.compile(r"(?:[^，。、；！？]|(?<=[０-９])，(?=[０-９]{3}))+")
_LONGEST_CLAUSE = 1000  # characters
_NEAR = 100


@dataclasses.dataclass(frozen=True)
class ClozeQuestion:
    article: str
    stem: str  # every blank in it stands for the same number
    options: tuple[str, ...]
    answer: int | None = None  # which option

    @property
    def right_option(self) -> str:
        assert self.answer is not None
        return self.options[self.answer]


@functools.lru_cache(maxsize=64)  # an article's questions come one after another
def valued_numerals(text: str) -> tuple[Numeral, ...]:
    return tuple(numeral for numeral in find_numerals(text) if numeral.value is not None)


def written_value(numeral: Numeral) -> float:
    """The 5 of "5 million"."""
    return float(numeral.value or 0)


def amount(numeral: Numeral) -> float:
    """The 5,000,000 of "5 million"."""
    return float(numeral.scaled or numeral.value or 0)


def option_value(option: str) -> float:
    return written_value(valued_numerals(option)[0])


def mentions_of(option: str, article: str) -> list[Numeral]:
    """Where the article has the option's value, however it spells it."""
    numerals, value = valued_numerals(article), option_value(option)
    same = [numeral for numeral in numerals if written_value(numeral) == value]
    # NQuAD's makers read the end of the range 3-5 as -5.
    return same or [numeral for numeral in numerals if written_value(numeral) == -value]


@functools.lru_cache(maxsize=64)
def clause_spans(article: str) -> tuple[Span, ...]:
    """English sentences, and Chinese clauses."""
    sentences = sentence_spans(article)
    return tuple(found.span() for span in sentences for found in _CLAUSE.finditer(article, *span))


def clause_of(numeral: Numeral, article: str) -> Span:
    spans = clause_spans(article)
    return spans[bisect.bisect(spans, numeral.start, key=lambda span: span[1])]


def option_sentences(option: str, article: str) -> list[str]:
    """One for each mention, as in NQuAD. Of an endless one, just what is near the mention."""
    sentences = []
    for mention in mentions_of(option, article):
        start, end = clause_of(mention, article)
        if end - start > _LONGEST_CLAUSE:  # or text without punctuation would be quadratic
            start, end = max(start, mention.start - _NEAR), min(end, mention.end + _NEAR)
        sentences.append(article[start:end].strip())
    return sentences


def read_text(row: Row, field: str) -> str:
    """Text, a list of paragraphs, or the sample's `{"text": ...}`."""
    given = row.fields.get(field)
    if isinstance(given, dict):
        return row._replace(fields=given).text("text")
    if isinstance(given, list):
        row = row._replace(fields={field: "\n".join(checked(row, given, list[str], field))})
    return row.text_or_empty(field) if field in row.fields else row.text(field)


def read_question(row: Row) -> ClozeQuestion:
    """A question without its answer, under our field names or the official ones."""
    article, stem, options = (
        official if official in row.fields else ours for ours, official in _OFFICIAL_NAMES.items()
    )
    listed = checked(row, row.fields.get(options), list[str | int | float], options)
    question = ClozeQuestion(
        read_text(row, article), row.text(stem).strip(), tuple(str(o).strip() for o in listed)
    )
    if not BLANKS.search(question.stem):
        raise row.error(f"the stem {question.stem[:60]!r} has no blank: write one as {BLANK}")
    if not question.article.strip():
        raise row.error(f"{article} is empty")
    if not question.options:
        raise row.error(f"{options} is empty")
    for option in question.options:
        if not valued_numerals(option):
            raise row.error(f"the option {option[:40]!r} isn't a number")
    return question


def official_layout(question: ClozeQuestion) -> dict[str, Any]:
    return {
        "news_article": question.article.split("\n"),
        "question_stem": question.stem,
        "answer_options": question.options,
        "ans": question.answer,
        "target_num": question.right_option,
        "sentences_containing_the_numeral_in_answer_options": [
            option_sentences(option, question.article) for option in question.options
        ],
    }
