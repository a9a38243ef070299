"""Splits a number word into its values: "zweihundertdritte" is 2, 100 and 3, as an ordinal."""

import functools
import re
from typing import NamedTuple

from numeracy_jax.numerals.languages.language import Language

AND = -1  # stands among the values for the "und" of "einundzwanzig"


class NumberWord(NamedTuple):
    values: tuple[float, ...]
    is_ordinal: bool = False
    is_part: bool = False  # "fifth" is both


@functools.lru_cache(maxsize=1 << 16)
def split_number_word(word: str, language: Language) -> NumberWord | None:
    """`word` is folded."""
    morphemes, pattern, endings = _morphology(language)
    if word not in endings and not pattern.match(word):
        return None
    if word in morphemes:
        return NumberWord((morphemes[word],)) if morphemes[word] != AND else None

    def split(rest: str) -> NumberWord | None:
        if rest in endings:
            return endings[rest]
        first = pattern.match(rest)
        for end in range(first.end() if first else 0, 0, -1):
            value, after = morphemes.get(rest[:end]), rest[end:]
            if value is None:
                continue
            if not after:
                return NumberWord((value,))
            if later := split(after):
                return later._replace(values=(value, *later.values))
        return None

    found = split(word)
    if not found or AND in (found.values[0], found.values[-1]):
        return None
    # Few languages run cardinals together freely: "tenten" and "undos" are no numbers.
    is_cardinal = not (found.is_ordinal or found.is_part)
    if is_cardinal and not language.joins_cardinals and max(found.values) < 1000:
        return None
    return found


@functools.cache
def _morphology(
    language: Language,
) -> tuple[dict[str, float], re.Pattern[str], dict[str, NumberWord]]:
    """The cardinal morphemes, a pattern for the longest of them, and what can end a word."""
    morphemes = {**language.cardinals, **language.scales, **dict.fromkeys(language.and_words, AND)}
    pattern = re.compile("|".join(sorted(morphemes, key=len, reverse=True)) or "(?!)")

    ordinals, parts = dict(language.ordinals), dict(language.parts)
    for stem, value in language.stems.items():
        ordinals |= {stem + suffix: value for suffix in language.ordinal_suffixes}
        parts |= {stem + suffix: value for suffix in language.part_suffixes}
    endings = {
        word: NumberWord((value,), word in ordinals, word in parts)
        for word, value in (ordinals | parts).items()
    }
    return morphemes, pattern, endings
