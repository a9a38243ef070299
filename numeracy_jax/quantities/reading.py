"""Reads a text's quantities, step by step, from its typed numerals."""

import bisect
import dataclasses
import re
from collections.abc import Sequence

from numeracy_jax.numerals.currencies import CODES, UNKNOWN_CURRENCY
from numeracy_jax.numerals.languages.detection import detect_language, without_language
from numeracy_jax.numerals.languages.language import AUTO, Language, named_language
from numeracy_jax.numerals.numeral import Numeral, Tagger
from numeracy_jax.numerals.scanner import scan
from numeracy_jax.numerals.units.symbols import SYMBOLS
from numeracy_jax.quantities.arithmetic import join_arithmetic
from numeracy_jax.quantities.bounds import read_bounds
from numeracy_jax.quantities.compounds import join_compound
from numeracy_jax.quantities.counted import read_counted_nouns
from numeracy_jax.quantities.dates import read_date
from numeracy_jax.quantities.draft import (
    Draft,
    Form,
    exact,
    have_neighbours,
    join_neighbours,
    plain,
)
from numeracy_jax.quantities.measures import measure
from numeracy_jax.quantities.numbers import find_numbers, is_pronoun
from numeracy_jax.quantities.quantity import Quantity
from numeracy_jax.quantities.ranges import join_range, share_in_lists
from numeracy_jax.quantities.times import read_time
from numeracy_jax.quantities.tolerances import join_tolerance

_LONG_WORD = re.compile("[a-z]{5}")
_WORD_OR_PRICE = re.compile(r"[^\W\d_]+|[$£]\d{1,3},|\d\.\d\d?(?!\d)")


def extract_quantities(
    tagger: Tagger, texts: Sequence[str], language: str = AUTO
) -> list[list[Quantity]]:
    """Each text's quantities. `tagger` gives the thirteen types."""
    named = None if language == AUTO else named_language(language)
    pairs = zip(texts, tagger(texts), strict=True)
    return [_extract(text, typed, named) for text, typed in pairs]


def extract_with_own_labels(
    tagger: Tagger, labeller: Tagger, texts: Sequence[str], language: str = AUTO
) -> list[list[Quantity]]:
    """Reading goes by the thirteen types, so `tagger` guides it and `labeller` only labels."""
    pairs = zip(extract_quantities(tagger, texts, language), labeller(texts), strict=True)
    return [[_labelled(each, numerals) for each in quantities] for quantities, numerals in pairs]


def _labelled(quantity: Quantity, numerals: list[Numeral]) -> Quantity:
    """With the label of its first numeral, if it has one."""
    at = bisect.bisect_right(numerals, quantity.start, key=lambda numeral: numeral.end)
    if at == len(numerals) or numerals[at].start >= quantity.end:
        return dataclasses.replace(quantity, type=None, score=None)
    return dataclasses.replace(quantity, type=numerals[at].type, score=numerals[at].score)


def _extract(text: str, typed: list[Numeral], named: Language | None) -> list[Quantity]:
    """The tagger has scanned `text` in the language that it detected, which may not be final."""
    detected, has_words = detect_language(text), _has_words(text)
    language = named or (detected if has_words else without_language())
    numerals = typed
    if language.code != "en":  # the only one that the tagger knows
        typed = []
    elif not has_words:  # which a date or a name would need
        typed = [numeral for numeral in typed if numeral.type not in ("DATE", "NAME")]
    if language is not detected:
        numerals = scan(text, language)
    if numerals is not typed:
        numerals = _with_types(numerals, typed)
    return read_quantities(text, numerals, language)


def read_quantities(text: str, numerals: Sequence[Numeral], language: Language) -> list[Quantity]:
    """In order, and never overlapping."""
    drafts = find_numbers(text, numerals, language)
    if not drafts:
        return []
    drafts = _read_dates_and_times(text, drafts, language)
    if have_neighbours(drafts):
        drafts = join_arithmetic(text, drafts, language)
    drafts = _read_measures(text, drafts, language)
    if have_neighbours(drafts):
        drafts = join_neighbours(text, drafts, language, join_compound, join_tolerance)
        drafts = join_neighbours(text, drafts, language, join_range)
        share_in_lists(text, drafts, language)

    read_bounds(text, drafts, language)
    read_counted_nouns(text, drafts, language)
    return [_finished(text, draft, language) for draft in drafts]


def _read_dates_and_times(text: str, drafts: list[Draft], language: Language) -> list[Draft]:
    kept, taken = [], 0
    for at, draft in enumerate(drafts):
        if draft.start < taken:
            continue
        if draft.form is not Form.CLOSED and not read_date(text, drafts, at, taken, language):
            read_time(text, draft, language)
        kept.append(draft)
        taken = draft.end
    return kept


def _read_measures(text: str, drafts: list[Draft], language: Language) -> list[Draft]:
    kept, taken = [], 0
    for draft in drafts:
        if draft.start < taken:  # the 2 of km2, or a scale in words
            continue
        if draft.form is not Form.CLOSED:
            measure(text, draft, taken, language)
        if draft.value != 1 or not is_pronoun(text, draft):
            kept.append(draft)
            taken = draft.end
    return kept


def _finished(text: str, draft: Draft, language: Language) -> Quantity:
    written = text[draft.start : draft.end]
    numbers, unit = (draft.value, draft.high, draft.tolerance), draft.unit or None
    if unit and unit.startswith("centi") and unit[5:8].isupper():  # 19 cents is 0.19 USD
        numbers = tuple(n and plain(exact(n) / 100) for n in numbers)  # type: ignore[assignment]
        unit = unit[5:]
    if unit and unit.startswith(UNKNOWN_CURRENCY):
        unit = None
    if draft.value == 1 and written.lower() in language.articles:  # "ein" is mostly "a"
        draft.retype("OTHER")
    value, high, tolerance = numbers
    return Quantity(
        written, draft.start, draft.end, value, high, unit, draft.bound, tolerance, draft.of,
        draft.iso, draft.type, draft.score,
    )  # fmt: skip


def _has_words(text: str) -> bool:
    """Whether anything tells which separators the writer uses: "1.500 kg" has nothing."""
    if _LONG_WORD.search(text):  # the usual case, and quicker
        return True
    clues = (clue[0] for clue in _WORD_OR_PRICE.finditer(text))
    return any(clue not in SYMBOLS and clue not in CODES for clue in clues)


def _with_types(numerals: Sequence[Numeral], typed: Sequence[Numeral]) -> list[Numeral]:
    types = {numeral.start: (numeral.type, numeral.score) for numeral in typed}
    retyped = []
    for numeral in numerals:
        number_type, score = types.get(numeral.start, (None, None))
        retyped.append(dataclasses.replace(numeral, type=number_type, score=score))
    return retyped
