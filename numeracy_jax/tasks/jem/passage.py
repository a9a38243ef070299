"""A text as the reader sees it: its tokens and its numerals."""

from typing import NamedTuple

import numpy as np

from numeracy_jax.data.sentences import sentence_spans
from numeracy_jax.numerals.numeral import Numeral
from numeracy_jax.pretrained.tokenizer import Pieces


def counted(numerals: list[Numeral], with_words: bool) -> list[Numeral]:
    """Numerals in words, such as "twelve", count only `with_words`."""
    return [n for n in numerals if with_words or any(map(str.isnumeric, n.text))]


class Passage(NamedTuple):
    text: str
    pieces: Pieces  # those that are read, which may be fewer than the text has
    numerals: list[Numeral]

    def numeral_sentences(self, with_words: bool) -> "Passage":
        """With only the tokens of the sentences that hold a numeral, if any does.

        The text stays whole, so offsets still point into the user's context.
        """
        text, pieces, numerals = self
        worth_reading = counted(numerals, with_words)
        if not worth_reading:
            return self
        sentence_ends = np.array([end for _, end in sentence_spans(text)])
        numeral_edges = [(numeral.start + 1, numeral.end) for numeral in worth_reading]
        wanted = sentence_ends.searchsorted(numeral_edges)
        # A token may begin with the space that ends the sentence before it, so its end decides.
        kept = np.flatnonzero(np.isin(sentence_ends.searchsorted(pieces.ends), wanted))
        ids = [pieces.ids[at] for at in kept]
        return Passage(text, Pieces(ids, pieces.starts[kept], pieces.ends[kept]), numerals)
