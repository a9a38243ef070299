"""Cloze questions: those of NQuAD and NumEval, and those built from headlines and articles."""

import dataclasses
import logging
import operator
from collections.abc import Iterator

from numeracy_jax.data.cloze.builder import OPTIONS, build_open_questions, build_questions
from numeracy_jax.data.cloze.questions import (
    LAYOUTS,
    NO_OPTIONS,
    ClozeQuestion,
    is_question,
    read_question,
    read_text,
    valued_numerals,
)
from numeracy_jax.data.corpus import Corpus, Entry, checked, own_split
from numeracy_jax.formats.rows import Row

_log = logging.getLogger(__name__)

_MOST_TARGETS = 100  # each one's question repeats the article


def parse_cloze(rows: Iterator[Row]) -> Iterator[Entry[ClozeQuestion]]:
    no_target = few_options = 0
    for row in rows:
        if is_question(row):
            questions = [_answered(row)]
        else:
            headline = _headline(row)
            questions = build_questions(headline, read_text(row, "article"))
            if not valued_numerals(headline):
                no_target += 1
            elif not questions:
                few_options += 1
        split = own_split(row)
        yield from (Entry(question, question.article, split) for question in questions)
    if no_target or few_options:
        _log.info(
            "%s: skipped %d items with no numeral in the headline, and %d with fewer than %d"
            " distinct ones in the article.",
            *(row.source, no_target, few_options, OPTIONS),
        )


def parse_open_cloze(rows: Iterator[Row]) -> Iterator[Entry[ClozeQuestion]]:
    skipped = 0
    for row in rows:
        if is_question(row):
            questions = [_answered_openly(row)]
        else:
            headline, article = _headline(row), read_text(row, "article")
            questions = build_open_questions(headline, article) if article.strip() else []
            skipped += not questions
        split = own_split(row)
        yield from (Entry(question, question.article, split) for question in questions)
    if skipped:
        message = "%s: skipped %d items with no numeral in the headline, or no article."
        _log.info(message, row.source, skipped)


def _headline(row: Row) -> str:
    headline = read_text(row, "headline")
    if len(valued_numerals(headline)) > _MOST_TARGETS:
        raise row.error(f"a headline may have at most {_MOST_TARGETS} numerals")
    return headline


def _answered_openly(row: Row) -> ClozeQuestion:
    """Without options, `ans` is the number itself. With them, the right one is kept."""
    question = read_question(row)
    if question.options:
        return ClozeQuestion(question.article, question.stem, target=_answered(row).right_option)
    labels = row._replace(fields={name: row.get(name) for name in ("ans", "calculation")})
    target = labels.text_or_empty("ans").strip()
    numerals = valued_numerals(target)
    if not numerals:
        raise row.error(f"bad or missing ans: {target[:40]!r} isn't a number")
    # No answer could ever equal it.
    if len(numerals) == 1 and target.replace(numerals[0].text, "").strip(".,+-"):
        raise row.error(f"ans is {target[:40]!r}: put all but its number in the stem")
    calculation = labels.text_or_empty("calculation").strip()
    return dataclasses.replace(question, target=target, calculation=calculation)


def _answered(row: Row) -> ClozeQuestion:
    question = read_question(row)
    if not question.options:
        raise row.error(NO_OPTIONS)
    answer = checked(row, row.get("ans"), int, "ans")
    if not 0 <= answer < len(question.options):
        raise row.error(f"ans is {answer}, but the options are 0 to {len(question.options) - 1}")
    return dataclasses.replace(question, answer=answer)


CLOZE = Corpus(
    "nquad",
    ClozeQuestion,
    ("headline", "article"),
    parse_cloze,
    alternatives=LAYOUTS,
    key=operator.attrgetter("article"),
)
OPEN_CLOZE = dataclasses.replace(CLOZE, name="open_cloze", parse=parse_open_cloze)
