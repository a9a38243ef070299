"""Looks up the words that stand just before or after a place in a text."""

import functools
import re
from collections.abc import Collection

from numeracy_jax.numerals.languages.language import fold

_LAST_WORD = re.compile(r"(?<![^\W\d_])[^\W\d_]+['’]?\Z")
_NEXT_WORD = re.compile(r"\s{0,3}([^\W\d_]+['’]?)")
_REACH = 32  # characters: the longest phrase


def word_before(text: str, at: int) -> str:
    """The folded word that only spaces part from `at`, or ""."""
    before = text[max(at - _REACH, 0) : at].rstrip(" ~∼")
    word = _LAST_WORD.search(before, before.rfind(" ") + 1)
    return fold(word[0]) if word else ""


def word_after(text: str, at: int) -> tuple[str, int]:
    """The folded word that only spaces part from `at`, and its end, or "" and `at`."""
    word = _NEXT_WORD.match(text, at)
    return (fold(word[1]), word.end()) if word else ("", at)


class Phrases:
    """Finds the longest of some folded phrases."""

    def __init__(self, phrases: Collection[str]):
        self._phrases = tuple(sorted(phrases, key=len, reverse=True))
        self._last_words = {phrase.rpartition(" ")[2] for phrase in phrases}
        self._first_words = {phrase.partition(" ")[0] for phrase in phrases}

    def before(self, text: str, at: int, earliest: int) -> tuple[str, int] | None:
        """The phrase that ends at `at` or a space before it, and its start."""
        written = text[max(at - _REACH, earliest) : at].rstrip()
        if _is_other_word(written.rpartition(" ")[2], self._last_words):
            return None
        folded = _fold_in_place(written)
        if not folded.endswith(self._phrases):
            return None
        for phrase in self._phrases:
            if folded.endswith(phrase):
                start = max(at - _REACH, earliest) + len(written) - len(phrase)
                if not _is_inside_word(text, start):
                    return phrase, start
        return None

    def after(self, text: str, at: int) -> tuple[str, int] | None:
        """The phrase that starts at `at`, or after a space or a hyphen, and its end."""
        at += text.startswith((" ", "-"), at)
        written = text[at : at + _REACH]
        if _is_other_word(written.partition(" ")[0], self._first_words):
            return None
        folded = _fold_in_place(written)
        if not folded.startswith(self._phrases):
            return None
        for phrase in self._phrases:
            if folded.startswith(phrase) and not _is_inside_word(text, at + len(phrase)):
                return phrase, at + len(phrase)
        return None


def _is_other_word(chunk: str, words: set[str]) -> bool:
    """Rules out most places with one look-up."""
    return not chunk or (chunk.isascii() and chunk.isalpha() and chunk.lower() not in words)


def _fold_in_place(written: str) -> str:
    """Folds, but keeps each character's offset."""
    return written.lower() if written.isascii() else "".join(map(_fold_character, written))


@functools.lru_cache(maxsize=1 << 14)
def _fold_character(character: str) -> str:
    return fold(character)[:1] or character


def _is_inside_word(text: str, at: int) -> bool:
    """Chinese leaves no spaces, so only letters of the alphabets before it count."""
    pair = text[max(at - 1, 0) : at + 1]
    return len(pair) == 2 and pair.isalpha() and max(pair) < "\u3000"
