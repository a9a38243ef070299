"""The thirteen number types, and how they fold into the paper's seven classes."""

import dataclasses
from collections.abc import Sequence

from numeracy_jax.errors import NumeracyError
from numeracy_jax.numerals.numeral import Numeral, Tagger

OTHER = "OTHER"
PAPER_TYPES = ("YEAR", "COUNT", "PERCENTAGE", "AGE", "SIZE", "DATE")
ALL_TYPES = (OTHER, *PAPER_TYPES, "MONEY", "DURATION", "TIME", "ERA", "ORDINAL", "NAME")

# Saved models index into these, so the order is part of the file format.
SCHEMES = {"paper": (OTHER, *PAPER_TYPES), "full": ALL_TYPES}


@dataclasses.dataclass(frozen=True)
class OwnTagger:
    """A tagger that gives a user's own labels, which fold into no scheme of ours."""

    tag: Tagger
    types: tuple[str, ...]  # OTHER, and then the labels

    def __call__(self, texts: Sequence[str]) -> list[list[Numeral]]:
        return self.tag(texts)


def tagger_types(tagger: Tagger, scheme: str) -> tuple[str, ...]:
    """The classes for a table of this tagger's types: its own labels, if it has any."""
    return tagger.types if isinstance(tagger, OwnTagger) else scheme_types(scheme)


def scheme_types(scheme: str) -> tuple[str, ...]:
    if scheme not in SCHEMES:
        raise NumeracyError(f"unknown scheme {scheme!r}: choose from {', '.join(SCHEMES)}")
    return SCHEMES[scheme]


def fold(number_type: str, scheme: str) -> str:
    """The class of `scheme` that a type belongs to."""
    return fold_into(number_type, scheme_types(scheme))


def fold_into(number_type: str, classes: Sequence[str]) -> str:
    if number_type in classes:
        return number_type
    # The paper's first figure tags the 50 of "Super Bowl 50" as a count.
    return "COUNT" if number_type == "ORDINAL" and "COUNT" in classes else OTHER
