"""A language is one TOML file in `tables/`, named for its code."""

import dataclasses
import functools
import json
import pathlib
import tomllib
import unicodedata
from typing import Any

from numeracy_jax.errors import NumeracyError

AUTO = "auto"

_TABLES = pathlib.Path(__file__).with_name("tables")
CODES = tuple(sorted(file.stem for file in _TABLES.glob("*.toml")))

Words = frozenset[str]


@dataclasses.dataclass(frozen=True, eq=False)
class Language:
    """In the file, words are parted by commas, and a section lists the words for each meaning.

    Here every word is folded, and a section maps each word to its meaning.
    """

    code: str
    locales: tuple[str, ...]  # in CLDR, which adds the names of units, currencies and months
    decimal_mark: str
    common: Words  # frequent words, which give the language away
    letters: str = ""  # and so do these
    unsettled_marks: str = ""  # those that leave 1,234 open, unless the user names the language
    day_first: bool = False  # in 3/4/2021; otherwise a day past 12 has to tell

    cardinals: dict[str, float] = dataclasses.field(default_factory=dict)
    scales: dict[str, int] = dataclasses.field(default_factory=dict)
    # Read only after digits
    short_scales: dict[str, int] = dataclasses.field(default_factory=dict)
    ordinals: dict[str, int] = dataclasses.field(default_factory=dict)
    # The denominators of fractions
    parts: dict[str, int] = dataclasses.field(default_factory=dict)
    # The forms that a cardinal takes before a suffix
    stems: dict[str, int] = dataclasses.field(default_factory=dict)
    ordinal_suffixes: Words = frozenset()
    part_suffixes: Words = frozenset()
    digit_suffixes: Words = frozenset()  # make an ordinal of digits
    ones_first: bool = False  # as in "einundzwanzig"
    joins_cardinals: bool = False  # into one word, as in "zweihundert"
    capitalises_nouns: bool = False
    links_hundreds: bool = False  # as in "two hundred and five"
    takes_teens: Words = frozenset()  # the tens that do, as in "soixante-douze"
    articles: Words = frozenset()
    halves: Words = frozenset()  # mean 0.5 even with no unit after them
    and_words: Words = frozenset()
    of_words: Words = frozenset()
    point_words: Words = frozenset()
    over_words: Words = frozenset()
    minus_words: Words = frozenset()

    units: dict[str, str] = dataclasses.field(default_factory=dict)
    # Also take a prefix
    metric_units: dict[str, str] = dataclasses.field(default_factory=dict)
    plural_endings: Words = frozenset()
    powers_before: dict[str, int] = dataclasses.field(default_factory=dict)
    powers_after: dict[str, int] = dataclasses.field(default_factory=dict)
    per_words: Words = frozenset()

    bounds_before: dict[str, str] = dataclasses.field(default_factory=dict)
    bounds_after: dict[str, str] = dataclasses.field(default_factory=dict)
    from_words: Words = frozenset()
    to_words: Words = frozenset()
    between_words: Words = frozenset()
    or_words: Words = frozenset()
    change_words: Words = frozenset()  # after one, "4 to 19" is a change and its result
    clock_words: Words = frozenset()
    months: dict[str, int] = dataclasses.field(default_factory=dict)
    # Other endings of a name's first word
    currency_inflections: dict[str, str] = dataclasses.field(default_factory=dict)


def fold(word: str) -> str:
    """Lower case, without accents, and with one kind of space and of apostrophe."""
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFKD", word.casefold().replace("’", "'"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@functools.cache
def load_language(code: str) -> Language:
    if code not in CODES:
        raise NumeracyError(f"unknown language {code!r}: choose from {', '.join((AUTO, *CODES))}")
    table = tomllib.loads((_TABLES / f"{code}.toml").read_text(encoding="utf-8"))
    table["locales"] = tuple(table["locales"])
    for field in dataclasses.fields(Language):
        given = table.get(field.name)
        if isinstance(given, dict):
            table[field.name] = _by_word(given)
        elif given is not None and field.type is Words:
            table[field.name] = Words(_words(given))
    return Language(code, **table)


@functools.cache
def named_language(code: str) -> Language:
    """The language as a user names it, which settles its separators."""
    return dataclasses.replace(load_language(code), unsettled_marks="")


def _words(listed: str) -> list[str]:
    return [fold(word.strip()) for word in listed.split(",")]


def _by_word(section: dict[str, str]) -> dict[str, Any]:
    meanings: dict[str, Any] = {}
    for key, listed in section.items():
        meaning = json.loads(key) if key.replace(".", "").isdecimal() else key
        meanings |= dict.fromkeys(_words(listed), meaning)
    return meanings
