"""A headline with a number blanked out, and how it is read and written."""

import bisect
import dataclasses
import functools
import re
from typing import Any

from numeracy_jax.data.corpus import checked
from numeracy_jax.data.sentences import sentence_spans
from numeracy_jax.formats.row import is_null
from numeracy_jax.formats.rows import Row
from numeracy_jax.numerals.numeral import Numeral
from numeracy_jax.numerals.scanner import find_numerals

BLANK = "___"
BLANKS = re.compile("_{3,}")
NO_OPTIONS = "it has no options: only a model such as nemo.py:open answers without them"

Span = tuple[int, int]

# A question's columns.
LAYOUTS = (
    ("article", "stem", "options"),
    ("article", "stem"),
    ("news_article", "question_stem", "answer_options"),  # NQuAD's
    ("news_article", "question_stem"),
    ("news", "masked headline"),  # NumEval's
)
_ARTICLE = ("news_article", "article", "news")
_STEM = ("question_stem", "stem", "masked headline")
# NQuAD's "sentences" are clauses. The comma of 1，200 ends none.
_CLAUSE = re.compile(r"(?:[^，。、；！？]|(?<=[０-９])，(?=[０-９]{3}))+")
_LONGEST_CLAUSE = 1000  # characters
_NEAR = 100


@dataclasses.dataclass(frozen=True)
class ClozeQuestion:
    article: str
    stem: str  # every blank in it stands for the same number
    options: tuple[str, ...] = ()  # an open question has none
    answer: int | None = None  # which option
    target: str = ""  # an open question's answer, as the headline writes it
    calculation: str = ""  # how that follows from the article, in NumEval's notation, if known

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


def answer_key(answer: str) -> float | str:
    """Equal for 1,200 and 1200.0. What isn't one number, such as 9/11, stands for itself."""
    numerals = valued_numerals(answer)
    is_one_number = len(numerals) == 1 and numerals[0].text == answer
    return written_value(numerals[0]) if is_one_number else answer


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
    """A question without its answer, under our field names, NQuAD's or NumEval's."""
    article, stem = (_field_name(row, names) for names in (_ARTICLE, _STEM))
    question = ClozeQuestion(read_text(row, article), row.text(stem).strip(), _read_options(row))
    if not BLANKS.search(question.stem):
        raise row.error(f"the stem {question.stem[:60]!r} has no blank: write one as {BLANK}")
    if not question.article.strip():
        raise row.error(f"{article} is empty")
    return question


def is_question(row: Row) -> bool:
    """Otherwise it is a headline with its article."""
    return any(name in row.fields for name in _STEM)


def _field_name(row: Row, names: tuple[str, ...]) -> str:
    """The first that the row has, or else ours."""
    _, ours, _ = names
    return next((name for name in names if name in row.fields), ours)


def _read_options(row: Row) -> tuple[str, ...]:
    field = "answer_options" if "answer_options" in row.fields else "options"
    given = row.get(field)
    if is_null(given) or given == "":
        return ()
    options = tuple(str(o).strip() for o in checked(row, given, list[str | int | float], field))
    if not options:
        raise row.error(f"{field} is empty")
    for option in options:
        if not valued_numerals(option):
            raise row.error(f"the option {option[:40]!r} isn't a number")
    return options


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
