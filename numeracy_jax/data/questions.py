"""Questions with their answers in a context: SQuAD-Num, the sample, and users' own."""

import dataclasses
import functools
import logging
import operator
import re
from collections.abc import Iterator
from typing import Any

from numeracy_jax.data.corpus import Corpus, Entry, checked, own_split
from numeracy_jax.data.labels import squad_splits
from numeracy_jax.data.sentences import sentence_spans
from numeracy_jax.data.spans import locate
from numeracy_jax.formats.row import Row, is_null

_log = logging.getLogger(__name__)

_NUMERIC_ANSWER = re.compile(r"[$£€]?\d[\d,]*(\.\d+)?%?")


@dataclasses.dataclass(frozen=True)
class Answer:
    text: str
    answer_start: int

    @property
    def end(self) -> int:
        return self.answer_start + len(self.text)


@dataclasses.dataclass(frozen=True)
class Question:
    question: str
    context: str
    # The first is trained on, and any of them is right. An unanswerable question has none.
    answers: tuple[Answer, ...] = ()


@dataclasses.dataclass(frozen=True)
class _Asked:
    question: str
    answers: tuple[Answer, ...] | None = None
    id: str | int = ""
    is_impossible: bool | None = None  # only SQuAD 2.0 says


@dataclasses.dataclass(frozen=True)
class _AnswerColumns:
    """Hugging Face's layout."""

    text: tuple[str, ...]
    answer_start: tuple[int, ...]


@dataclasses.dataclass(frozen=True)
class _Paragraph:
    context: str
    qas: tuple[_Asked, ...]


@dataclasses.dataclass(frozen=True)
class Article:
    paragraphs: tuple[_Paragraph, ...]
    title: str = ""


def squad_articles(row: Row) -> list[Article]:
    """The articles in a row of SQuAD's layout. A row of another layout has none."""
    if "data" in row.fields and not {"text", "question"} & row.fields.keys():
        return checked(row, row.fields["data"], list[Article], "SQuAD data")
    return [checked(row, row.fields, Article, "article")] if "paragraphs" in row.fields else []


def item_parts(row: Row) -> tuple[Row, list[Row]]:
    """The article and the questions of an item in the sample's layout."""
    questions = checked(row, row.fields.get("questions"), list[dict[str, Any]], "questions")
    return row._replace(fields=row.fields["article"]), [row._replace(fields=q) for q in questions]


def parse_questions(rows: Iterator[Row], numeric_only: bool = True) -> Iterator[Entry[Question]]:
    """Of SQuAD v1.1's articles, `numeric_only` keeps just the questions that are in SQuAD-Num."""
    for row in rows:
        if articles := squad_articles(row):
            yield from _squad_questions(row, articles, numeric_only)
            continue
        if "questions" in row.fields and isinstance(row.fields.get("article"), dict):
            article, parts = item_parts(row)
            context, field = article.text("text"), "text"
        else:
            context, parts, field = row.text("context"), [row], "question"
        for part in parts:
            asked = _Asked(part.text(field), _flat_answers(part, context))
            yield Entry(_verified(row, asked, context), context, own_split(row))


def _squad_questions(
    row: Row, articles: list[Article], numeric_only: bool
) -> Iterator[Entry[Question]]:
    left_out = 0
    for article in articles:
        split = squad_splits().get(article.title)
        for paragraph in article.paragraphs:
            context = row._replace(fields=vars(paragraph)).text("context")  # mends bad Unicode
            for asked in paragraph.qas:
                text = row._replace(fields=vars(asked)).text("question")
                answers = () if asked.is_impossible else asked.answers
                question = _verified(row, _Asked(text, answers, asked.id), context)
                is_version_1 = split and answers and asked.is_impossible is None
                if numeric_only and is_version_1 and not _is_numeric(question.answers[0]):
                    left_out += 1
                else:
                    yield Entry(question, context, own_split(row) or split)
    if left_out:
        _log.info("%s: left out %d SQuAD questions not in SQuAD-Num.", row.source, left_out)


def _flat_answers(row: Row, context: str) -> tuple[Answer, ...]:
    """A blank answer may be an oversight, so an unanswerable question has to say that it is."""
    if _is_marked_impossible(row):  # beside the mark there may be a placeholder, or a decoy
        return ()
    if row.get("answers") in (None, ""):
        if row.get("answer") is None and "answer" not in row.fields:
            raise row.lacks("answer")
        text = row._replace(fields={"answer": row.get("answer")}).text_or_empty("answer")
        if re.fullmatch(r"-?\d+\.0", text) and text not in context:  # from a column of floats
            text = text.removesuffix(".0")
        start = row.get("answer_start")
        if not text.strip():
            raise row.error("the answer is blank: if there is none, set is_impossible to true")
        if is_null(start) or not str(start).strip():
            text = text.strip()
            start = locate(row, text, context, "the answer", "the context", "answer_start")
        return (Answer(text, checked(row, str(start).strip(), int, "answer_start")),)
    either: Any = tuple[Answer, ...] | _AnswerColumns
    given = checked(row, row.get("answers"), either, "answers")
    if not isinstance(given, _AnswerColumns):
        return given
    if len(given.text) != len(given.answer_start):
        raise row.error("answers must have as many of answer_start as of text")
    return tuple(map(Answer, given.text, given.answer_start))


def _is_marked_impossible(row: Row) -> bool:
    mark = row.get("is_impossible")
    if is_null(mark) or not str(mark).strip():
        return False
    return checked(row, str(mark).strip().lower(), bool, "is_impossible")


def _is_numeric(answer: Answer) -> bool:
    return bool(_NUMERIC_ANSWER.fullmatch(answer.text))


def _verified(row: Row, asked: _Asked, context: str) -> Question:
    name = f"question {asked.id or asked.question[:60]!r}"
    if not asked.question.strip():
        raise row.error(f"{name} is empty")
    if asked.answers is None:
        raise row.error(f"{name} has no answers: if there is none, set is_impossible to true")
    if not asked.answers:
        return Question(asked.question, context)
    for answer in asked.answers:
        found = context[answer.answer_start : answer.end] if answer.answer_start >= 0 else ""
        if found != answer.text or not found.strip():
            raise row.error(
                f"{name}: the answer {answer.text!r} isn't at offset {answer.answer_start},"
                f" which holds {found!r}"
            )
    first, *others = asked.answers
    return Question(asked.question, context, (_at_whole_numeral(first, context), *others))


def _at_whole_numeral(answer: Answer, context: str) -> Answer:
    """Moves an answer that points into a longer numeral, such as the 7 of 1817, to a whole one."""
    if not _is_numeric(answer):
        return answer

    def is_whole(start: int) -> bool:
        end = start + len(answer.text)
        before, after = context[max(0, start - 2) : start], context[end : end + 2]
        return not (re.search(r"\d[.,]?\Z", before) or re.match(r"[.,]?\d", after))

    if is_whole(answer.answer_start):
        return answer
    starts = (match.start() for match in re.finditer(re.escape(answer.text), context))
    nearest_first = sorted(starts, key=lambda start: abs(start - answer.answer_start))
    return Answer(answer.text, next(filter(is_whole, nearest_first), answer.answer_start))


def narrow_to_sentence(question: Question, with_neighbour: bool = False) -> Question:
    """Keeps only the sentence that holds the first answer, and perhaps one beside it."""
    if not question.answers:
        return question
    first = question.answers[0]
    spans = sentence_spans(question.context)
    start = max(start for start, _ in spans if start <= first.answer_start)
    end = min(end for _, end in spans if end >= first.end)
    if with_neighbour:  # on either side, so that its place doesn't give the answer away
        wider = [(before, end) for before, cut in spans if cut == start]
        wider += [(start, after) for cut, after in spans if cut == end]
        if wider:
            start, end = wider[len(question.question) % len(wider)]
    answers = tuple(Answer(a.text, a.answer_start - start) for a in question.answers)
    return Question(question.question, question.context[start:end].rstrip(), answers)


_FIELDS = ("question", "context")
_CONTEXT = operator.attrgetter("context")
ALL_QUESTIONS = Corpus(
    "squad_all",
    Question,
    _FIELDS,
    functools.partial(parse_questions, numeric_only=False),
    key=_CONTEXT,
)
QUESTIONS = Corpus(
    "squad_num", Question, _FIELDS, parse_questions, whole=ALL_QUESTIONS, key=_CONTEXT
)
