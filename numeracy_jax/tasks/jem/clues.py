"""Features of a context's tokens that a small encoder is slow to work out for itself.

Each clue puts every token in one of a few classes. Class 0 says nothing, and adds no vector.
"""

import collections
import functools
import math
import re

import numpy as np
from jaxtyping import Float, Int

from numeracy_jax.data.sentences import sentence_spans
from numeracy_jax.tasks.jem.passage import Passage

Clue = Int[np.ndarray, " tokens"]

CLASSES = 10  # of the clue that has most

_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
_STEM = 5  # letters
_REACH = 0.8 ** np.abs(np.arange(-12, 13))  # how much a match counts, so many words away
_STRENGTHS = (0.01, 0.5, 1.0, 2.0, 3.0)  # in words that occur once in the context
_SHARES_OF_BEST = (0.01, 0.4, 0.7, 0.999)


class Clues:
    """Those of one context, whose work its questions share."""

    def __init__(self, context: Passage):
        self._context = context
        words = list(_WORD.finditer(context.text))
        self._stems = [_stem(word[0]) for word in words]
        counts = collections.Counter(self._stems)
        # A word that the context repeats says little about where to look. No stop list is needed.
        self._rarity = np.array([1 / counts[stem] for stem in self._stems])
        starts, ends = np.array([word.span() for word in words], int).reshape(-1, 2).T
        cuts = [end for _, end in sentence_spans(context.text)]
        self._sentence_of = np.searchsorted(cuts, starts, "right")
        # Punctuation goes with the word before it, but is never itself a match.
        begun = starts.searchsorted(context.pieces.ends)
        self._word_of = np.maximum(begun - 1, 0)
        self._is_in_word = context.pieces.starts < np.r_[0, ends][begun]

    def overlap(self, question: str) -> list[Clue]:
        """Whether the question has a token's word, its neighbours, and its sentence's words."""
        if not self._stems:
            return [np.zeros_like(self._word_of)] * 3
        asked = set(map(_stem, _WORD.findall(question)))
        matches = self._rarity * [stem in asked for stem in self._stems]
        nearby = np.convolve(matches, _REACH)[len(_REACH) // 2 :][: len(matches)] - matches
        by_sentence = np.bincount(self._sentence_of, matches)
        shares = by_sentence[self._sentence_of] / max(by_sentence.max(), 1e-9)
        return [
            self._classes(matches, _STRENGTHS) * self._is_in_word,
            self._classes(nearby, _STRENGTHS),
            self._classes(shares, _SHARES_OF_BEST),
        ]

    @functools.cached_property
    def values(self) -> list[Clue]:
        """A numeral's order of magnitude, and its rank among the context's others of its type."""
        _, pieces, numerals = self._context
        sized = [(n, n.scaled or n.value) for n in numerals if n.value is not None]
        peers = collections.defaultdict(list)
        for numeral, size in sized:
            peers[numeral.type].append(size)
        extremes = {kind: (min(sizes), max(sizes)) for kind, sizes in peers.items()}
        magnitudes, ranks = np.zeros((2, len(pieces.ids)), int)
        for numeral, size in sized:
            covered, (least, most) = (
                pieces.covering(numeral.start, numeral.end),
                extremes[numeral.type],
            )
            digits = math.floor(math.log10(min(max(abs(size), 0.5), 1e7))) + 1
            magnitudes[covered] = 1 + digits
            ranks[covered] = 1 + (size == least) + 2 * (size == most)
        return [magnitudes, ranks]

    def _classes(self, by_word: Float[np.ndarray, " words"], edges: tuple[float, ...]) -> Clue:
        return np.digitize(by_word, edges)[self._word_of]


def _stem(word: str) -> str:
    return word if word[0].isdigit() else word.casefold()[:_STEM]
