"""A user's question to a number predictor: a text with masks to fill, or numerals to judge."""

from collections.abc import Sequence
from typing import Any

from numeracy_jax.data.corpus import checked
from numeracy_jax.formats.row import is_null
from numeracy_jax.formats.rows import Row
from numeracy_jax.numerals.numeral import Tagger
from numeracy_jax.numerals.scanner import find_numerals
from numeracy_jax.numerals.types import OTHER
from numeracy_jax.tasks.fitb.blanks import MASK, Blank, Blanked, as_blanks
from numeracy_jax.tasks.fitb.numbers import Number

_STAND_INS = ("5", "25", "2012")
_REACH = 200  # characters on each side that the tagger reads with a stand-in


def parse_query(row: Row, types: Sequence[str]) -> Blanked:
    """`types` are those that a record may give for its masks. With none, its type is ignored."""
    text = row.text("text")
    mentioned = tuple(blank._replace(type=None) for blank in as_blanks(find_numerals(text)))
    spans = [match.span() for match in MASK.finditer(text)]
    kind = _given_type(row, types) if spans and types else None
    masks = tuple(Blank(start, end, type=kind) for start, end in spans)
    listed = checked(row, row.get("candidates") or [], list[Any], "candidates")
    candidates = tuple(_as_number(row, candidate) for candidate in listed)
    return Blanked(text, masks or mentioned, mentioned, candidates=candidates)


def typed_blanks(
    records: Sequence[Blanked], blanks: list[tuple[Blank, ...]], tagger: Tagger
) -> list[tuple[Blank, ...]]:
    """Gives each blank a type. A bare mask is repeated for each type that a stand-in takes."""
    untyped = []
    for record, record_blanks in zip(records, blanks, strict=True):
        untyped += [(record.text, blank) for blank in record_blanks if blank.type is None]
    types = _guess_types(untyped, tagger) if untyped else {}

    typed = []
    for record, record_blanks in zip(records, blanks, strict=True):
        expanded = []
        for blank in record_blanks:
            kinds = [blank.type] if blank.type else types[record.text, blank]
            expanded += [blank._replace(type=kind) for kind in kinds]
        typed.append(tuple(expanded))
    return typed


def _given_type(row: Row, types: Sequence[str]) -> str | None:
    given = row.get("type")
    wanted = "" if is_null(given) else str(given).strip().casefold()
    kind = next((kind for kind in types if kind.casefold() == wanted), None)
    if wanted and not kind:
        raise row.error(f"unknown type {given!r}: choose from {', '.join(types)}")
    return kind


def _guess_types(
    blanks: list[tuple[str, Blank]], tagger: Tagger
) -> dict[tuple[str, Blank], list[str]]:
    """The tagger's types for the number in each blank, or for stand-ins where it has none."""
    trials, excerpts = [], []
    for text, blank in blanks:
        before = text[max(0, blank.start - _REACH) : blank.start]
        after = text[blank.end : blank.end + _REACH]
        for written in _STAND_INS if blank.value is None else [text[blank.start : blank.end]]:
            trials.append((text, blank, len(before)))
            excerpts.append(before + written + after)

    types: dict[tuple[str, Blank], list[str]] = {pair: [] for pair in blanks}
    for (text, blank, start), numerals in zip(trials, tagger(excerpts), strict=True):
        kind = next((numeral.type for numeral in numerals if numeral.end > start), None) or OTHER
        if kind not in types[text, blank]:
            types[text, blank].append(kind)
    return types


def _as_number(row: Row, candidate: Any) -> Number:
    numerals = find_numerals(str(candidate))
    if len(numerals) != 1 or numerals[0].value is None:
        raise row.error(f"the candidate {candidate!r} isn't one number")
    if numerals[0].scaled is not None:
        raise row.error(f"the candidate {candidate!r} has a scale word: put that after the [MASK]")
    return numerals[0].value
