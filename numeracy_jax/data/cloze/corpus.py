"""Cloze questions: NQuAD's own, and those built from headlines with their articles."""

import dataclasses
import logging
import operator
from collections.abc import Iterator

from numeracy_jax.data.cloze.builder import OPTIONS, build_questions
from numeracy_jax.data.cloze.questions import (
    LAYOUTS,
    ClozeQuestion,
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
        if {"question_stem", "stem"} & row.fields.keys():
            questions = [_answered(row)]
        else:
            headline = read_text(row, "headline")
            if len(valued_numerals(headline)) > _MOST_TARGETS:
                raise row.error(f"a headline may have at most {_MOST_TARGETS} numerals")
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


def _answered(row: Row) -> ClozeQuestion:
    question = read_question(row)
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
