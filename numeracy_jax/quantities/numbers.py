"""Gathers a text's bare numbers: the scanner's numerals, and those that only `extract` reads."""

import bisect
import re
from collections.abc import Iterable, Sequence

from numeracy_jax.numerals.languages.language import Language, load_language
from numeracy_jax.numerals.numeral import Numeral
from numeracy_jax.numerals.words import fold_bytes
from numeracy_jax.quantities.articles import UNIT_WORDS, find_articles
from numeracy_jax.quantities.chinese import find_chinese
from numeracy_jax.quantities.draft import Draft, Form
from numeracy_jax.quantities.phrases import word_before
from numeracy_jax.quantities.roman import CANDIDATE, find_roman
from numeracy_jax.quantities.spelled import find_spelled

_ENGLISH = load_language("en")
_ENDINGS = [stem + suffix for stem in _ENGLISH.stems for suffix in _ENGLISH.part_suffixes]
_ORDINALS_AND_PARTS = frozenset(map(str.encode, [*_ENGLISH.ordinals, *_ENGLISH.parts, *_ENDINGS]))
_UNIT_WORDS = frozenset(map(str.encode, UNIT_WORDS))
# "At first" and "a split second" rank nothing.
_NO_RANK = re.compile(
    r"(?<=\bat )first(?! [a-z])|(?<=\bAt )first|(?:(?<=\bper )|(?<=split[- ]))second"
    r"|(?<=\ba )second(?![- ][a-z])|(?:First|Second|Third)(?=,)"
    r"|(?<!the )first(?= (?:[a-z]{3,}ed|began|met|came|took|saw|won|became|responders?|lady)\b)"
)


def find_numbers(text: str, numerals: Sequence[Numeral], language: Language) -> list[Draft]:
    """In order, and never overlapping."""
    drafts = [Draft(n.start, n.end, n.value, Form.CARDINAL, n.type, n.score, n) for n in numerals]
    if language.code == "zh":
        drafts = _overlaid(drafts, find_chinese(text, numerals))
    elif language.code != "en":
        in_digits = [draft for draft in drafts if not text[draft.end - 1].isalpha()]
        drafts = _overlaid(in_digits, find_spelled(text, language))
    else:
        words = fold_bytes(text).split()  # to rule out most texts quickly
        if not _ORDINALS_AND_PARTS.isdisjoint(words):
            drafts = _overlaid(drafts, _english_ordinals_and_parts(text, numerals))
        if not _UNIT_WORDS.isdisjoint(words):
            drafts = _overlaid(drafts, find_articles(text))
    return _overlaid(drafts, find_roman(text)) if CANDIDATE.search(text) else drafts


def is_pronoun(text: str, draft: Draft) -> bool:
    """True of the "one" in "no one" and "this one"."""
    if draft.type != "OTHER" or text[draft.start : draft.end].lower() != "one":
        return False
    is_determined = word_before(text, draft.start) in ("no", "the", "this", "that", "which")
    return is_determined and not text.startswith("-", draft.end)


def _english_ordinals_and_parts(text: str, numerals: Sequence[Numeral]) -> Iterable[Draft]:
    """The scanner has read the cardinals, and knows "a thirty-second ad" from an ordinal."""
    starts = {numeral.start for numeral in numerals}
    for draft in find_spelled(text, _ENGLISH):
        if draft.form is Form.CARDINAL or _NO_RANK.match(text, draft.start):
            continue
        if not (draft.start in starts and text.endswith("second", 0, draft.end)):
            yield draft


def _overlaid(drafts: list[Draft], others: Iterable[Draft]) -> list[Draft]:
    """One of `others` replaces the drafts that it overlaps, unless it lies within one."""
    merged: list[Draft] = []
    at = 0
    for other in others:
        first = bisect.bisect_right(drafts, other.start, at, key=lambda draft: draft.end)
        last = bisect.bisect_left(drafts, other.end, first, key=lambda draft: draft.start)
        merged += drafts[at:first]
        at = first
        if first < last and drafts[first].start <= other.start and other.end <= drafts[first].end:
            continue
        if first < last and not other.type:
            other.type, other.score = drafts[first].type, drafts[first].score
        merged.append(other)
        at = last
    return merged + drafts[at:]
