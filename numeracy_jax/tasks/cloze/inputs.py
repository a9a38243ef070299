"""Lays a question out for each model. A slot's "option" says which option it speaks for."""

import bisect
import collections
import dataclasses
import itertools
from typing import Any

import numpy as np
from jaxtyping import Int, Shaped

from numeracy_jax.batching.examples import Example
from numeracy_jax.data.cloze.questions import (
    BLANKS,
    ClozeQuestion,
    clause_of,
    mentions_of,
    option_value,
)
from numeracy_jax.errors import NumeracyError
from numeracy_jax.pretrained.tokenizer import Pieces, Tokenizer
from numeracy_jax.tasks.cloze.evidence import Evidence, Form
from numeracy_jax.tasks.cloze.features import Hints, describe, neighbour_words

SHARED, MENTION = 1, 2  # rows of the aligner's entity table

_SPELLING = 18  # characters, enough for any value to eleven figures


@dataclasses.dataclass(frozen=True)
class Layouts:
    """An example's note is how many tokens of the options' sentences were left unread."""

    tokenizer: Tokenizer
    context_tokens: int  # the most that a segment holds of the article
    max_length: int  # of a segment
    hints: Hints

    def pairs(self, question: ClozeQuestion) -> Example:
        """A segment for each option: the stem, and the option's sentences."""
        stem, sentences, unread = self._sentences(question)
        texts, begins = zip(*(self.tokenizer.pair(stem, ids) for ids in sentences), strict=True)
        ids, parts, firsts = _side_by_side(list(texts))
        sides = np.concatenate([np.arange(len(text)) >= begins[0] for text in texts])
        return Example(ids, firsts, _option_features(question), sides, parts=parts, note=unread)

    def singles(self, question: ClozeQuestion) -> Example:
        """A segment for the stem, and one for each option's sentences."""
        stem, sentences, unread = self._sentences(question)
        ids, parts, firsts = _side_by_side([self.tokenizer.single(t) for t in (stem, *sentences)])
        features = _option_features(question) | {"to_stem": firsts[1:]}
        return Example(ids, firsts[1:], features, parts=parts, note=unread)

    def options(self, question: ClozeQuestion) -> Example:
        return self._without_text(_option_features(question))

    def mentions(self, question: ClozeQuestion) -> Example:
        return self._without_text(self._mention_features(Evidence(question)))

    def longest_runs(self, question: ClozeQuestion) -> Example:
        """For each option, the most terms that a mention of it shares with the blank's sides."""
        evidence = Evidence(question)
        merits = np.full(len(question.options), -1.0)
        for at, option, form, _ in evidence.mentions:
            if form is not Form.ABSENT:
                run = evidence.shared_run(at, -1) + evidence.shared_run(at, 1)
                earliness = 1 / (at + 2)  # which only breaks ties
                merits[option] = max(merits[option], run + earliness)
        return self._without_text({"option": np.arange(len(merits)), "merit": merits})

    def mentions_in_place(self, question: ClozeQuestion) -> Example:
        """One segment: the stem, and the stretches of the article around the mentions."""
        evidence = Evidence(question)
        stem, room = self._stem(question)
        [pieces] = self.tokenizer.split([question.article])
        starts = [evidence.article[mention.at].start for mention in evidence.mentions]
        places = pieces.ends.searchsorted(starts, "right")
        distances = _distances_to(places, len(pieces.ids))
        text, reads = with_mentions(self.tokenizer, stem, pieces, places, distances, room)
        features = self._mention_features(evidence) | {
            "to_blank": reads - list(text.ids).index(self.tokenizer.mask)
        }
        return text._replace(reads=reads, features=features)

    def _mention_features(self, evidence: Evidence) -> dict[str, Any]:
        mentions = evidence.mentions
        return {
            "option": [mention.option for mention in mentions],
            "features": describe(evidence, self.hints),
            "mention_words": [neighbour_words(evidence.article, m.at) for m in mentions],
            "blank_words": [neighbour_words(evidence.stem, evidence.blank)] * len(mentions),
        }

    def _without_text(self, features: dict[str, Any]) -> Example:
        """Packing counts tokens, so each slot gets one."""
        slots = len(features["option"])
        return Example([self.tokenizer.cls] * slots, np.arange(slots), features)

    def _stem(self, question: ClozeQuestion) -> tuple[list[int], int]:
        stem, room = masked_stem(question.stem, self.tokenizer, self.max_length)
        return stem, min(room, self.context_tokens)

    def _sentences(self, question: ClozeQuestion) -> tuple[list[int], list[list[int]], int]:
        stem, room = self._stem(question)
        [pieces] = self.tokenizer.split([question.article])
        sentences, unread = [], 0
        for option in question.options:
            distances = _distances_in_sentences(option, question.article, pieces)
            kept = np.array([*distances], int)[_nearest(np.array([*distances.values()]), room)]
            sentences.append([pieces.ids[at] for at in kept])
            unread += len(distances) - len(kept)
        return stem, sentences, unread


def masked_stem(stem_text: str, tokenizer: Tokenizer, max_length: int) -> tuple[list[int], int]:
    """Its tokens, with a mask token for each blank, and the room that they leave in a pair."""
    # One at a time, since waking the tokenizer's threads takes longer than the work.
    first, *others = (tokenizer.ids([part])[0] for part in BLANKS.split(stem_text))
    stem = first + [token for ids in others for token in (tokenizer.mask, *ids)]
    room = max_length - len(tokenizer.pair(stem, [])[0])
    if room < 1:
        raise NumeracyError(
            f"the stem {stem_text[:40]!r}... takes {len(stem)} tokens, and this encoder"
            f" allows {len(stem) + room - 1}"
        )
    return stem, room


def with_mentions(
    tokenizer: Tokenizer,
    stem: list[int],
    article: Pieces,
    places: Int[np.ndarray, " *mentions"],  # among the article's tokens
    distances: Shaped[np.ndarray, " tokens"],
    room: int,
) -> tuple[Example, Int[np.ndarray, " *mentions"]]:
    """The stem paired with the article's nearest tokens, and where each mention is in that."""
    kept = _nearest(distances, room)
    context = [article.ids[at] for at in kept]
    ids, begins = tokenizer.pair(stem, context)
    entities = SHARED * np.isin(ids, list(set(stem) & set(context)))
    entities[begins + np.flatnonzero(np.isin(kept, places))] = MENTION
    # With more mentions than room, the last ones have only their features.
    reads = np.where(np.isin(places, kept), begins + kept.searchsorted(places), 0)
    return Example(ids, [], {}, np.arange(len(ids)) >= begins, entities), reads


def _option_features(question: ClozeQuestion) -> dict[str, Any]:
    options = question.options
    return {"option": np.arange(len(options)), "characters": [_spell(o) for o in options]}


def _spell(option: str) -> list[int]:
    """The option's ASCII codes, or its value's if it is long or in another script."""
    if len(option) > _SPELLING or not option.isascii():
        option = f"{option_value(option):.11g}"
    return list(option.encode().ljust(_SPELLING, b"\0"))


def _distances_in_sentences(option: str, article: str, pieces: Pieces) -> dict[int, int]:
    """How far each token of the option's sentences is from a mention of it."""
    by_clause = collections.defaultdict(list)
    for mention in mentions_of(option, article):
        by_clause[clause_of(mention, article)].append(pieces.covering(mention.start, mention.end))
    distances: dict[int, int] = {}
    for clause, mentions in by_clause.items():
        for at in pieces.covering(*clause):
            after = bisect.bisect(mentions, at, key=lambda covered: covered.start)
            nearest = mentions[max(after - 1, 0) : after + 1]
            distance = min(max(each.start - at, at - each.stop + 1, 0) for each in nearest)
            distances[at] = min(distance, distances.get(at, distance))
    return distances


def _distances_to(places: Int[np.ndarray, " mentions"], length: int) -> Int[np.ndarray, " tokens"]:
    """From each token to the nearest of `places`."""
    tokens, places = np.arange(length), np.unique(places)
    following = places.searchsorted(tokens)
    before, after = (places.take(at, mode="clip") for at in (following - 1, following))
    return np.minimum(abs(tokens - before), abs(after - tokens))


def _nearest(distances: Shaped[np.ndarray, " tokens"], room: int) -> Int[np.ndarray, " kept"]:
    """Which tokens are nearest to a mention, in their own order."""
    return np.sort(distances.argsort(kind="stable")[:room])


def _side_by_side(texts: list[list[int]]) -> tuple[list[int], np.ndarray, np.ndarray]:
    """The texts end to end, each token's part, and where each text begins."""
    lengths = np.array([len(text) for text in texts])
    parts = np.repeat(np.arange(len(texts)), lengths)
    return list(itertools.chain(*texts)), parts, np.cumsum(lengths) - lengths
