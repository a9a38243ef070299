"""A reader from Hugging Face, which was trained to give any span, and perhaps none."""

import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from numeracy_jax.numerals.languages.detection import detect_language
from numeracy_jax.numerals.numeral import Numeral, Tagger
from numeracy_jax.numerals.scales import read_scale
from numeracy_jax.pretrained.backbone import Backbone
from numeracy_jax.tasks.jem.decoding import (
    LONGEST_ANSWER,
    LogProbabilities,
    ScoredWindow,
    describe,
    touched,
)
from numeracy_jax.tasks.jem.passage import Passage
from numeracy_jax.tasks.jem.settings import JemSettings
from numeracy_jax.tasks.jem.task import Jem

HEAD = "ForQuestionAnswering"

_REACH = LONGEST_ANSWER // 2  # tokens on each side of a numeral


class _Choice(NamedTuple):
    probability: float
    numeral: Numeral
    first: int  # the tokens of the likeliest span around it
    last: int


def build(backbone: Backbone, tagger: Tagger) -> Jem:
    """With the windows of transformers' own scripts, on which nearly all readers were trained."""
    settings = JemSettings(
        entities=False, answers="span", no_answer=True, max_length=384, overlap=128
    )
    return StockReader(settings, backbone, tagger)


class StockReader(Jem):
    def ranked_answers(
        self, passage: Passage, windows: Sequence[ScoredWindow], count: int
    ) -> list[dict[str, Any]]:
        if self.settings.answers == "numeral":
            return best_numerals(passage, windows, count) or [describe(passage, 0, 0, 0.0)]
        return super().ranked_answers(passage, windows, count)


def best_numerals(
    passage: Passage, windows: Sequence[ScoredWindow], count: int
) -> list[dict[str, Any]]:
    """Up to `count` numerals, each with the probability of all the spans that hold it alone.

    Such a reader shares its belief among "308", "308 points" and "just 308 points".
    """
    choices = [choice for window in windows for choice in _choices(passage, *window)]
    choices.sort(key=lambda choice: -choice.probability)
    answers: dict[str, dict[str, Any]] = {}
    taken = set()
    for probability, numeral, first, last in choices:
        if numeral not in taken:  # it may be in two windows
            taken.add(numeral)
            start, end = _extent(passage, numeral, first, last)
            answer = describe(passage, start, end, probability)
            answers.setdefault(answer["answer"], answer)
        if len(answers) == count:
            break
    return list(answers.values())


def _choices(
    passage: Passage, seen: range, starts: LogProbabilities, ends: LogProbabilities
) -> Iterator[_Choice]:
    if not seen:
        return
    pieces = passage.pieces
    inside = touched(passage, pieces.starts[seen[0]], pieces.ends[seen[-1]])
    covered = [pieces.covering(numeral.start, numeral.end) for numeral in inside]
    for at, tokens in enumerate(covered):
        if not tokens:
            continue
        after_previous = covered[at - 1].stop if at else seen.start
        before_next = covered[at + 1].start if at + 1 < len(covered) else seen.stop
        low = max(min(after_previous, tokens.start), tokens.start - _REACH, seen.start)
        high = min(max(before_next, tokens.stop), tokens.stop + _REACH, seen.stop)
        opening = starts[low - seen.start : tokens.stop - seen.start]
        closing = ends[max(tokens.start - seen.start, 0) : high - seen.start]
        probability = float(np.exp(opening).sum() * np.exp(closing).sum())
        first, last = low + int(opening.argmax()), high - len(closing) + int(closing.argmax())
        yield _Choice(min(probability, 1.0), inside[at], first, last)


def _extent(passage: Passage, numeral: Numeral, first: int, last: int) -> tuple[int, int]:
    """The numeral, with any currency sign, percent sign or scale word that the span has too."""
    text, pieces, _ = passage
    start, end = numeral.start, numeral.end
    if pieces.starts[first] < start and unicodedata.category(text[start - 1]) == "Sc":
        start -= 1
    if pieces.ends[last] > end:
        if text.startswith("%", end):
            end += 1
        elif numeral.scaled is not None:
            _, end = read_scale(text, end, bool(numeral.unit), detect_language(text))
    return start, end
