"""Tells where the text around a numeral isn't English, the only language that the tagger knows."""

import numpy as np
from jaxtyping import Bool, Int

from numeracy_jax.tagger.lexicon import FOREIGN, Lexicon

# Function words that few other languages share.
_ENGLISH = """the of and to is that for it with as on be at by this from or have had not but are
    were they you my his her its their will would has been which who what how when about after
    than more into over out up new i"""
# Those of French, German, Spanish, Italian, Portuguese, Dutch, Indonesian and the Nordic languages.
_FOREIGN = """le la les des du de et est une un dans pour sur avec au aux ont il elle qui que ans
    der das dem und ist ein eine mit von auf zu sie ich nicht sind el los las del por para en es se
    su una di della che nel sono uma da dos nao het een yang ini och att og"""
_THRESHOLD = 0.7
# An English vocabulary chops other languages' words up, but also names and jargon.
_CHOPPED, _MOST_FROM_CHOPPING = 0.1, 0.4


class LanguageCheck:
    def __init__(self, lexicon: Lexicon):
        known = dict.fromkeys(_ENGLISH.split(), -1.0) | dict.fromkeys(_FOREIGN.split(), 0.5)
        tokens = np.array(list(lexicon.index))
        is_long_word = np.strings.isalpha(tokens) & (np.strings.str_len(tokens) > 3)
        self._evidence = np.float32(-0.2) * is_long_word
        for word in known.keys() & lexicon.index.keys():
            self._evidence[lexicon.index[word]] = known[word]
        self._evidence[FOREIGN] = 1.0
        self._is_piece = np.strings.startswith(tokens, "##")

    def is_foreign(
        self, windows: Int[np.ndarray, "numerals width"]
    ) -> Bool[np.ndarray, " numerals"]:
        continues = self._is_piece[windows[:, 1:]]
        whole_words = (
            self._evidence[windows[:, :-1]] * ~continues
        )  # the "de" of "de##coy" isn't one
        chopping = np.minimum(_CHOPPED * continues.sum(-1), _MOST_FROM_CHOPPING)
        return whole_words.sum(-1) + chopping > _THRESHOLD
