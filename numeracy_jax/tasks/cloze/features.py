"""Describes how well each mention fits the blank, in numbers of about unit size."""

import math
import re
import zlib
from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
from jaxtyping import Bool, Float, Int

from numeracy_jax.tasks.cloze.aligner import WORD_BUCKETS
from numeracy_jax.tasks.cloze.alignment import Alignment, term_at
from numeracy_jax.tasks.cloze.evidence import Evidence, Form, Mention
from numeracy_jax.tasks.cloze.terms import Term, ordinal_suffix

Hints = Literal["none", "ranks", "neighbours"]
Column = Float[np.ndarray, " mentions"]

_SENTENCE_ENDS = frozenset("。！？.!?")
_CLAUSE_ENDS = _SENTENCE_ENDS | frozenset("，、；：,;:")
_REACHES = (3, 10, 40)  # terms over which a match's worth falls by a factor of e
_NEIGHBOURS = (-2, -1, 1, 2)


def describe(evidence: Evidence, hints: Hints) -> Float[np.ndarray, "mentions features"]:
    owners = [mention.option for mention in evidence.mentions]
    places = np.array([mention.at for mention in evidence.mentions])
    answers = zip(evidence.options, evidence.values, strict=True)
    of_options = [of_answer(evidence, text, value) for text, value in answers]
    of_mentions = [_of_mention(evidence, mention) for mention in evidence.mentions]
    columns = [
        np.array(of_mentions),
        *recurrences(evidence, places),
        *_among_fitting(evidence, places),
        np.array(of_options)[owners],
    ]
    if hints != "none":
        columns.append(ranks(np.array(evidence.values))[owners])
    if hints == "neighbours":
        columns.append(_consistency(evidence)[owners])
    features = np.column_stack(columns).astype(np.float32)
    return np.hstack([features, features - features.max(0)])  # and how far behind the best it is


def neighbour_words(terms: Sequence[Term], at: int) -> list[int]:
    """The terms around a mention or a blank, hashed. All numbers count as one word."""
    neighbours = ((step, term_at(terms, at + step)) for step in _NEIGHBOURS)
    words = (f"{step} {term.word if term.value is None else 0}" for step, term in neighbours)
    return [zlib.crc32(word.encode()) % WORD_BUCKETS for word in words]


def of_place(alignment: Alignment, at: int) -> list[float]:
    """Which of the blank's neighbours a term of the article has, and where it stands."""
    stem, article, blank = alignment.stem, alignment.article, alignment.blank
    runs = alignment.shared_run(at, -1), alignment.shared_run(at, 1)
    repeats = [place for place, term in enumerate(stem) if term.word == article[at].word]
    return [
        *(run > length for run in runs for length in (0, 1, 2, 4)),
        any(runs),
        *(
            term_at(stem, blank + side).word
            in [term_at(article, at + side * step).word for step in (1, 2, 3, 4)]
            for side in (-1, 1)
        ),
        # The stem may have this very number elsewhere, which then isn't the missing one.
        any(
            term_at(stem, place + side).word == term_at(article, at + side).word
            for place in repeats
            for side in (-1, 1)
        ),
        at / len(article),
        math.log1p(at) / 3,
    ]


def _of_mention(evidence: Evidence, mention: Mention) -> list[float]:
    numeral = evidence.article[mention.at].numeral
    return [
        *of_place(evidence, mention.at),
        *(mention.form is form for form in Form),
        np.log1p(mention.gap),
        numeral is not None and numeral.text == evidence.options[mention.option],
        numeral is not None and numeral.unit is not None,
        numeral is not None and numeral.scaled is not None,
    ]


def of_answer(alignment: Alignment, text: str, value: float) -> list[float]:
    """What kind of number it is, and how it goes with the stem's other numbers."""
    stem, blank, peer = alignment.stem, alignment.blank, alignment.peer
    # In "Q3 was good, Q___ will be better", the blank is likely to be the next quarter.
    direction = 0 if peer is None else (blank > peer) - (blank < peer)
    step = 0 if peer is None else direction * (value - (stem[peer].value or 0))
    return [
        math.copysign(math.log1p(abs(value)), value) / 3,
        min(len(text.partition(".")[2]), 3) / 2,
        value % 1 == 0,
        value % 10 == 0,
        value < 0,
        *(1 <= value <= most and value % 1 == 0 for most in (1, 4, 12, 31)),  # quarter, month, day
        1900 < value < 2100,
        text[-1].isalpha(),
        bool(re.search(r"^[+.]|^0\d|\.0*$|[^ -~]", text)),  # spelt as no headline would
        any(term.value == value for term in stem),
        term_at(stem, blank + 1).word == ordinal_suffix(value),
        direction,
        math.tanh(step / 3),
        step in (1, -3),  # Q1 follows Q4
    ]


def recurrences(alignment: Alignment, places: Int[np.ndarray, " mentions"]) -> Iterator[Column]:
    """How much of the stem recurs around each mention, by single terms and by pairs of them."""
    stem, article = alignment.stem, alignment.article
    offsets = np.arange(len(stem)) - alignment.blank
    clauses = _stretches(stem, _CLAUSE_ENDS, spaces_end=True)
    blank_clause = clauses == clauses[alignment.blank]
    near_blank = np.exp(-np.abs(offsets) / 4)
    is_number = np.array([term.value is not None for term in stem])
    extents = [_extents(_stretches(article, e), places) for e in (_CLAUSE_ENDS, _SENTENCE_ENDS)]

    stem_words = np.array([term.word for term in stem])
    article_words = np.array([term.word for term in article])
    singles = np.equal.outer(stem_words, article_words)
    singles[[term.word in _CLAUSE_ENDS for term in stem]] = False
    pairs = singles & np.pad(singles[1:, 1:], (0, 1))
    for matches in (singles, pairs):
        rarity = np.maximum(matches.sum(1), 1) ** -0.5
        before, after = _distances(matches, places)
        for reach in _REACHES:
            closeness = np.exp(-np.minimum(before, after) / reach)
            for chosen in (blank_clause, ~blank_clause, near_blank, is_number):
                yield np.log1p(rarity * chosen @ closeness)
        for distances in (before, after):
            for side in (offsets < 0, offsets > 0):
                yield np.log1p(rarity * side * near_blank**0.5 @ np.exp(-distances / 8))
        for back, ahead in extents:
            for chosen in (blank_clause, ~blank_clause):
                yield np.log1p(rarity * chosen @ ((before <= back) | (after <= ahead)))


def _among_fitting(evidence: Evidence, places: Int[np.ndarray, " mentions"]) -> Iterator[Column]:
    """Articles lead with what the headline says, so the first number that fits often is it."""
    fits = np.array([evidence.shared_run(at, -1) + evidence.shared_run(at, 1) > 0 for at in places])
    owners = np.array([mention.option for mention in evidence.mentions])
    earlier = np.searchsorted(np.unique(places[fits]), places)
    own_fits = np.bincount(owners, fits)[owners]
    yield from (fits & (earlier == 0), np.log1p(earlier), np.log1p(own_fits))
    yield from (own_fits / max(fits.sum(), 1), np.log1p(np.bincount(owners)[owners]))


def _stretches(
    terms: Sequence[Term], ends: frozenset[str], spaces_end: bool = False
) -> Int[np.ndarray, " terms"]:
    """Which clause or sentence each term is in. A Chinese headline ends a clause with a space."""

    def begins(previous: Term, term: Term) -> bool:
        is_spaced = previous.end < term.start and not (
            previous.word.isascii() or term.word.isascii()
        )
        return previous.word in ends or (spaces_end and is_spaced)

    return np.cumsum([0, *map(begins, terms, terms[1:])])


def _extents(
    stretches: Int[np.ndarray, " terms"], places: Int[np.ndarray, " mentions"]
) -> tuple[Column, Column]:
    """How far each place's stretch goes back, and ahead."""
    stretch = stretches[places]
    return places - stretches.searchsorted(stretch), stretches.searchsorted(
        stretch, "right"
    ) - 1 - places


def _distances(
    matches: Bool[np.ndarray, "stem article"], places: Int[np.ndarray, " mentions"]
) -> Float[np.ndarray, "2 stem mentions"]:
    """From each place to each stem term's nearest match before it, and after it."""
    at = np.arange(matches.shape[1])
    last = np.maximum.accumulate(np.where(matches, at, -np.inf), 1)
    following = np.minimum.accumulate(np.where(matches, at, np.inf)[:, ::-1], 1)[:, ::-1]
    return np.stack([places - last[:, places], following[:, places] - places])


def ranks(values: Float[np.ndarray, " options"]) -> Float[np.ndarray, "options 4"]:
    """The options were chosen for being close to the answer, so it tends to be in their middle."""
    gaps = (values[:, None] - values) / (np.ptp(values) or 1)
    below, above = (gaps > 0).mean(1), (gaps < 0).mean(1)
    nearest = np.abs(gaps).min(1, where=gaps != 0, initial=1)
    return np.column_stack([below, below * above > 0, np.abs(gaps).max(1), nearest])


def _consistency(evidence: Evidence) -> Float[np.ndarray, "options 3"]:
    """Runs the builder backwards: could each option be the answer, given what was not offered?"""
    values = np.array(evidence.values)
    written = np.array([term.value for term in evidence.article if term.numeral])
    least = (written[written < values.min()].max(initial=-np.inf) + values.max()) / 2
    most = (written[written > values.max()].min(initial=np.inf) + values.min()) / 2
    outside = np.maximum(least - values, values - most).clip(0) / (np.ptp(values) or 1)
    halfway = (values[:, None] + values) / 2
    low = halfway.max(1, where=values < values[:, None], initial=least)
    high = halfway.min(1, where=values > values[:, None], initial=most)
    return np.column_stack([outside < 1e-9, np.tanh(4 * outside), low <= high])
