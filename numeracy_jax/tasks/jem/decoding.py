"""Turns start and end probabilities into answers: tight spans that never cut a numeral."""

import bisect
import heapq
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from jaxtyping import Float

from numeracy_jax.numerals.numeral import Numeral
from numeracy_jax.tasks.jem.passage import Passage

LONGEST_ANSWER = 30  # tokens

_PARSED = ("value", "scaled", "unit", "type")
_WORD_CHARACTER = re.compile(r"[^\W_]")
_STOP_AFTER_NUMBER = re.compile(r"(?<=[\d%])[.,;:，。]+\Z")  # RoBERTa has a token for "%."

LogProbabilities = Float[np.ndarray, " tokens"]
# A window's tokens, and for each the log probability that the answer starts, and ends, there.
ScoredWindow = tuple[range, LogProbabilities, LogProbabilities]


def best_answers(
    passage: Passage, windows: Sequence[ScoredWindow], count: int, one_numeral: bool = False
) -> list[dict[str, Any]]:
    """Up to `count` answers, best first. No two overlap or read the same."""
    ranked = (_likely_spans(*_pooled(passage, *window), beam=4 + 4 * count) for window in windows)
    # A wider beam might find another first answer, and that must not depend on `count`.
    answers = best_answers(passage, windows, 1, one_numeral) if count > 1 else []
    for log_probability, first, last in heapq.merge(*ranked, reverse=True):
        if _skips_words(passage, first, last):
            continue
        start, end = _characters(passage, first, last)
        answer = describe(passage, start, end, math.exp(log_probability))
        fits = bool(_WORD_CHARACTER.search(answer["answer"]))
        if one_numeral:
            fits = len(touched(passage, answer["start"], answer["end"])) == 1
        if fits and all(_are_distinct(answer, earlier) for earlier in answers):
            answers.append(answer)
            if len(answers) == count:
                break
    if one_numeral and not answers:
        return best_answers(passage, windows, count)
    return answers or [describe(passage, 0, 0, 0.0)]


def no_answer_probability(null_log_probability: float, best_probability: float) -> float:
    """Weighs the first token against the best span, so past one half it is the likelier.

    A span's start and end say nearly the same thing, so their product's root is taken.
    """
    null, best = math.exp(null_log_probability / 2), math.sqrt(best_probability)
    return null / (null + best) if best else 1.0


def abstention(score: float) -> dict[str, Any]:
    return dict.fromkeys(("answer", "start", "end", *_PARSED)) | {"score": score}


def _pooled(
    passage: Passage, seen: range, starts: LogProbabilities, ends: LogProbabilities
) -> ScoredWindow:
    """Starting at the "-" of "-40" or at its "40" gives one answer, so the two are added."""
    starts, ends, pieces = starts.copy(), ends.copy(), passage.pieces
    if not seen:
        return seen, starts, ends
    for numeral in touched(passage, pieces.starts[seen[0]], pieces.ends[seen[-1]]):
        covered = pieces.covering(numeral.start, numeral.end)
        inside = slice(max(covered.start - seen.start, 0), covered.stop - seen.start)
        for scores in (starts[inside], ends[inside][::-1]):
            if 1 < len(scores) <= LONGEST_ANSWER:
                scores[0], scores[1:] = np.logaddexp.reduce(scores), -np.inf
    return seen, starts, ends


def _likely_spans(
    seen: range, starts: LogProbabilities, ends: LogProbabilities, beam: int
) -> Iterator[tuple[float, int, int]]:
    """The spans from the likeliest starts, best first."""
    firsts, lasts = np.broadcast_arrays(np.argsort(-starts)[:beam, None], np.arange(len(seen)))
    fits = (firsts <= lasts) & (lasts < firsts + LONGEST_ANSWER)
    firsts, lasts = firsts[fits], lasts[fits]
    log_probabilities = starts[firsts] + ends[lasts]
    for at in np.argsort(-log_probabilities):
        yield float(log_probabilities[at]), seen[firsts[at]], seen[lasts[at]]


def _skips_words(passage: Passage, first: int, last: int) -> bool:
    """Whether the span reaches across a sentence that wasn't read."""
    text, pieces, _ = passage
    between = zip(pieces.ends[first:last], pieces.starts[first + 1 : last + 1], strict=True)
    return any(_WORD_CHARACTER.search(text, start, end) for start, end in between)


def _characters(passage: Passage, first: int, last: int) -> tuple[int, int]:
    """An outer token grows to hold its numeral whole, and loses any word that is glued to it."""
    text, pieces, _ = passage
    start, end = int(pieces.starts[first]), int(pieces.ends[last])
    opening = touched(passage, start, pieces.ends[first])
    closing = touched(passage, pieces.starts[last], end)
    while end < len(text) and unicodedata.combining(text[end]):  # a tokenizer drops the last accent
        end += 1
    if opening:
        edge = opening[0].start
        start = edge if _WORD_CHARACTER.search(text, start, edge) else min(start, edge)
    if closing:
        edge = closing[-1].end
        end = edge if _WORD_CHARACTER.search(text, edge, end) else max(end, edge)
    return start, end


def touched(passage: Passage, start: int, end: int) -> list[Numeral]:
    first = bisect.bisect_right(passage.numerals, start, key=lambda numeral: numeral.end)
    last = bisect.bisect_left(passage.numerals, end, key=lambda numeral: numeral.start)
    return passage.numerals[first:last]


def describe(passage: Passage, start: int, end: int, score: float) -> dict[str, Any]:
    held = touched(passage, start, end)
    text = passage.text[start:end]
    start += len(text) - len(text.lstrip())  # SentencePiece counts the space before a word
    text = _STOP_AFTER_NUMBER.sub("", text.strip())
    # An answer with several numerals, such as a date, has no one value.
    only = held[0] if len(held) == 1 else None
    parsed = {name: getattr(only, name, None) for name in _PARSED}
    located = {"answer": text, "start": start, "end": start + len(text)}
    return located | parsed | {"score": score}


def _are_distinct(one: dict[str, Any], other: dict[str, Any]) -> bool:
    apart = one["end"] <= other["start"] or other["end"] <= one["start"]
    return apart and one["answer"] != other["answer"]
