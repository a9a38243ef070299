"""Reads CoNLL's columns: a token on each line, and a blank line after each sentence."""

import io
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from numeracy_jax.formats.row import Columns, Row
from numeracy_jax.formats.source import BLOCK_SIZE, Source

_TAG = re.compile(r"O|[BIESLU]-.+", re.IGNORECASE)
_QUOTED = re.compile(r'\A"(.+)"\Z')
_DOCUMENT = "-DOCSTART-"
_PEEKED_LINES = 20


class _Line(NamedTuple):
    number: int
    cells: list[str]


def read_conll(source: Source, columns: Columns) -> Iterator[Row]:
    """A sentence is a record with `tokens`, `ner_tags`, and `column_N` for each other column."""
    sentences = _sentences(source.lines())
    opening = _opening(sentences)
    if not opening:
        return
    telling = opening[-1]
    _require_columns(telling, telling[0], source.name)
    names = _column_names(telling)
    for sentence in itertools.chain(opening, sentences):
        _require_columns(sentence, telling[0], source.name)
        by_column = map(list, zip(*(line.cells for line in sentence), strict=True))
        yield Row(dict(zip(names, by_column, strict=True)), source.name, sentence[0].number)


def begins_like_conll(source: Source, columns: Columns) -> bool:
    """Only for a caller that wants tagged tokens: to any other, these are lines of text."""
    if not any("tokens" in layout for layout in columns.alternatives):
        return False
    for _ in range(_PEEKED_LINES):
        if len(source.head) >= BLOCK_SIZE or not source.peek_line():
            break
    lines = list(itertools.chain.from_iterable(_sentences(io.StringIO(source.head, newline=""))))
    if not lines or min(len(line.cells) for line in lines) < 2:
        return False
    return _holds_tags(lines, -1) or _holds_tags(lines, 0)


def _sentences(lines: Iterable[str]) -> Iterator[list[_Line]]:
    sentence: list[_Line] = []
    for number, line in enumerate(itertools.chain(lines, [""]), 1):
        cells = _cells(line)
        if not cells or cells[0] == _DOCUMENT:
            if sentence:
                yield sentence
            sentence = []
        elif sentence or "\t" in line or not _is_comment(cells):
            sentence.append(_Line(number, cells))


def _opening(sentences: Iterator[list[_Line]]) -> list[list[_Line]]:
    """Up to the first with several tokens, since a lone 1 could be a token or its number."""
    opening = []
    for sentence in itertools.islice(sentences, _PEEKED_LINES):
        opening.append(sentence)
        if len(sentence) > 1:
            break
    return opening


def _require_columns(sentence: list[_Line], usual: _Line, source: str) -> None:
    for number, cells in sentence:
        if len(cells) != len(usual.cells):
            raise Row({}, source, number).error(
                f"the token on line {usual.number} has {len(usual.cells)} columns, and this one"
                f" {len(cells)}"
            )


def _cells(line: str) -> list[str]:
    # Where tabs part the columns, a token or a tag may hold a space.
    cells = [cell.strip() for cell in line.split("\t")] if "\t" in line else line.split()
    cells = list(filter(None, cells))
    if len(cells) > 1 and _QUOTED.fullmatch(cells[-1]):  # as R writes a table
        return [_QUOTED.sub(r"\1", cell) for cell in cells]
    if len(cells) == 1 and line[0].isspace() and _TAG.fullmatch(cells[0]):
        return [" ", *cells]  # text that is tagged by character has its spaces tagged too
    return cells


def _is_comment(cells: list[str]) -> bool:
    """Of a line above a sentence, which may also begin with the token #, #1 or #tbt."""
    if not cells[0].startswith("#") or cells[0][1:2].isdecimal():
        return False
    return len(cells) == 1 or "=" in cells or not _TAG.fullmatch(cells[-1])


def _column_names(sentence: list[_Line]) -> list[str]:
    """The token comes first and the tag last, unless the tokens are numbered or the tags lead."""
    width = len(sentence[0].cells)
    tokens, tags = 0, -1
    if width > 2 and _is_numbered(sentence):
        tokens = 1
    elif _holds_tags(sentence, 0) and not _holds_tags(sentence, -1):
        tokens, tags = -1, 0
    names = [f"column_{number + 1}" for number in range(width)]
    names[tags] = "ner_tags"
    names[tokens] = "tokens"  # the only one, in a file without tags
    return names


def _is_numbered(sentence: list[_Line]) -> bool:
    start = 0 if sentence[0].cells[0] == "0" else 1
    return all(line.cells[0] == str(number) for number, line in enumerate(sentence, start))


def _holds_tags(lines: list[_Line], column: int) -> bool:
    return all(_TAG.fullmatch(line.cells[column]) for line in lines)
