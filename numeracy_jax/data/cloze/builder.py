"""Makes questions from a headline and its article, by NQuAD's three rules (Chen et al., 2021)."""

import math
from collections.abc import Iterator, Sequence

from numeracy_jax.data.cloze.questions import (
    BLANK,
    BLANKS,
    ClozeQuestion,
    amount,
    valued_numerals,
    written_value,
)
from numeracy_jax.numerals.numeral import Numeral

OPTIONS = 4

_ROUNDING = 0.05  # how far a headline's amount may be from the one that it rounds


def build_questions(headline: str, article: str) -> list[ClozeQuestion]:
    """One for each numeral of the headline, unless the article has too few distinct values."""
    questions = []
    for stem, target in _stems(headline):
        closest = closest_numerals(target, valued_numerals(article))
        if len(closest) == OPTIONS:
            options = tuple(sorted(closest))
            questions.append(ClozeQuestion(article, stem, options, options.index(closest[0])))
    return questions


def build_open_questions(headline: str, article: str) -> list[ClozeQuestion]:
    """One for each numeral of the headline, which is its answer."""
    return [ClozeQuestion(article, stem, target=target.text) for stem, target in _stems(headline)]


def _stems(headline: str) -> Iterator[tuple[str, Numeral]]:
    headline = BLANKS.sub("_", headline).strip()  # or they would pass for blanks
    for target in valued_numerals(headline):
        yield headline[: target.start] + BLANK + headline[target.end :], target


def closest_numerals(target: Numeral, numerals: Sequence[Numeral]) -> list[str]:
    """Up to four distinct values, the closest first, each as the article first writes it."""
    spellings = {written_value(numeral): numeral.text for numeral in reversed(numerals)}
    ranked = sorted(numerals, key=lambda numeral: _distance(target, numeral))
    return list(dict.fromkeys(spellings[written_value(numeral)] for numeral in ranked))[:OPTIONS]


def _distance(target: Numeral, numeral: Numeral) -> tuple[float, float]:
    """Between the values as written, and then, to break ties, between the amounts."""
    value = written_value(numeral)
    if amount(target) and math.isclose(amount(target), amount(numeral), rel_tol=_ROUNDING):
        value = amount(numeral) / amount(target) * written_value(target)  # 5,981 is 5.981 to 6K
    gaps = value - written_value(target), amount(numeral) - amount(target)
    # Rounded, so that 0.1 and 0.3 are equally far from 0.2.
    return round(abs(gaps[0]), 9), round(abs(gaps[1]), 9)
