"""Lays out a question's likeliest candidates, with the text around the numbers that they use."""

import dataclasses
import re
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from jaxtyping import Float, Int

from numeracy_jax.batching.examples import Example
from numeracy_jax.data.cloze.questions import ClozeQuestion
from numeracy_jax.data.sentences import sentence_spans
from numeracy_jax.pretrained.tokenizer import Pieces, Tokenizer
from numeracy_jax.tasks.cloze.aligner import WORD_BUCKETS
from numeracy_jax.tasks.cloze.features import neighbour_words
from numeracy_jax.tasks.cloze.inputs import masked_stem, with_mentions
from numeracy_jax.tasks.cloze.solver.labels import right_candidates
from numeracy_jax.tasks.cloze.solver.proposals import Candidate, Proposals
from numeracy_jax.tasks.cloze.solver.shortlist import log_priors, shortlist

_WORD = re.compile("[A-Za-z]+")
_REACH_POWER = 0.25  # a number 16 times as likely is read twice as far on each side
_OTHER_SENTENCE = 3  # how much further away a token seems, once past its number's sentence


@dataclasses.dataclass(frozen=True)
class SolverLayout:
    """Each slot is a candidate, and an example's note lists them."""

    tokenizer: Tokenizer
    context_tokens: int  # the most that an example holds of the article
    max_length: int
    weights: Float[np.ndarray, " weights"]  # the shortlist's

    def __call__(self, question: ClozeQuestion, proposals: Proposals) -> Example:
        priors = log_priors(proposals, self.weights)
        chosen = shortlist(proposals.candidates, priors, every_answer=bool(question.options))
        candidates, priors = [proposals.candidates[at] for at in chosen], priors[chosen]

        stem, room = masked_stem(_in_article_case(question), self.tokenizer, self.max_length)
        [pieces] = self.tokenizer.split([question.article])
        places = _places(candidates, pieces)
        distances = _distances(question.article, pieces, places, priors)
        room = min(room, self.context_tokens)
        text, reads = with_mentions(self.tokenizer, stem, pieces, places, distances, room)

        is_right = right_candidates(proposals.candidates, question)[chosen]
        features = _words(candidates, proposals) | {
            "features": proposals.features[chosen],
            "traits": proposals.traits[chosen],
            "log_prior": priors,
            "to_last": reads[:, 0] - reads[:, 1],
            "to_blank": reads[:, 0] - list(text.ids).index(self.tokenizer.mask),
            "is_right": is_right,
        }
        return text._replace(reads=reads[:, 0], features=features, note=candidates)


def _in_article_case(question: ClozeQuestion) -> str:
    """The stem without its Title Case, which a cased tokenizer would cut unlike the article."""
    words = set(_WORD.findall(question.article))

    def recased(found: re.Match[str]) -> str:
        word = found[0]
        is_name = word in words and word.lower() not in words
        return word if is_name or word.isupper() else word.lower()

    return _WORD.sub(recased, question.stem)


def _places(candidates: Sequence[Candidate], pieces: Pieces) -> Int[np.ndarray, "candidates 2"]:
    """The tokens of each one's first operand and its last, or -1 where it has no such one."""
    places = np.full((len(candidates), 2), -1)
    for at, candidate in enumerate(candidates):
        operands = candidate.derivation.operands
        for column, operand in enumerate(operands[:1] + operands[1:][-1:]):
            places[at, column] = pieces.ends.searchsorted(operand.start, "right")
    return places


def _distances(
    article: str,
    pieces: Pieces,
    places: Int[np.ndarray, "candidates 2"],
    priors: Float[np.ndarray, " candidates"],
) -> Float[np.ndarray, " tokens"]:
    """How far each token is from a likely operand. A guess rests on the article's opening."""
    tokens = np.arange(len(pieces.ids))
    sentences = np.searchsorted([end for _, end in sentence_spans(article)], pieces.starts, "right")
    distances = np.full(len(tokens), np.inf)
    for (first, last), prior in zip(places, priors, strict=True):
        for place in {max(first, 0), last} - {-1}:
            is_outside = sentences != sentences[place : place + 1].sum()
            steps = np.abs(tokens - place) * np.where(is_outside, _OTHER_SENTENCE, 1)
            distances = np.minimum(distances, steps * np.exp(-_REACH_POWER * prior))
    return distances


def _words(candidates: Sequence[Candidate], proposals: Proposals) -> dict[str, Any]:
    """Hashed: the terms around each one's first operand, those around the blank, and its answer."""
    alignment = proposals.alignment
    firsts = (candidate.derivation.operands[:1] for candidate in candidates)
    places = [first[0].at if first else len(alignment.article) + 2 for first in firsts]
    answers = (zlib.crc32(str(candidate.key).encode()) for candidate in candidates)
    return {
        "mention_words": [neighbour_words(alignment.article, at) for at in places],
        "blank_words": [neighbour_words(alignment.stem, alignment.blank)] * len(candidates),
        "answer_words": [[answer % WORD_BUCKETS] for answer in answers],
    }
