"""The blanks in a text, and what the encoder sees of the text around each."""

import dataclasses
import hashlib
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from numeracy_jax.data.titles import Title
from numeracy_jax.numerals.numeral import Numeral
from numeracy_jax.numerals.types import OTHER
from numeracy_jax.pretrained.tokenizer import Tokenizer
from numeracy_jax.tasks.fitb.numbers import Number

MASK = re.compile(r"\[MASK\]|<mask>", re.IGNORECASE)

_CHARACTERS_A_TOKEN = 12  # generous, so that clipping characters leaves a full window


class Blank(NamedTuple):
    start: int
    end: int
    value: Number | None = None  # None at a user's [MASK]
    type: str | None = None


@dataclasses.dataclass(frozen=True, slots=True)
class Blanked:
    text: str
    blanks: tuple[Blank, ...]  # each is masked in turn
    mentioned: tuple[Blank, ...]  # all the text's numerals, in order
    is_scored: bool = False  # then on its first blank alone, though all of them are trained on
    candidates: tuple[Number, ...] = ()


def as_blanks(numerals: Sequence[Numeral]) -> tuple[Blank, ...]:
    return tuple(
        Blank(n.start, n.end, n.value, n.type or OTHER) for n in numerals if n.value is not None
    )


def blank_title(title: Title, numerals: Sequence[Numeral]) -> Blanked | None:
    """Blanks the number that the data names, or else those in digits, a random one first."""
    mentioned = as_blanks(numerals)
    if title.target:
        blanks = [b for b in mentioned if b.start < title.target[1] and title.target[0] < b.end][:1]
    else:
        blanks = [b for b in mentioned if any(map(str.isdigit, title.text[b.start : b.end]))]
    if not blanks:
        return None
    first = coin(title.text, len(blanks))
    return Blanked(title.text, (*blanks[first:], *blanks[:first]), mentioned, is_scored=True)


def coin(text: str, sides: int) -> int:
    """Random, but the same for every run and seed, so that all are scored on the same blanks."""
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:4]) % sides


def masked_windows(
    tokenizer: Tokenizer, blanks: Sequence[tuple[str, Blank]], size: int
) -> Iterator[tuple[list[int], list[int]]]:
    """The tokens before and after each blank, at most `size` in all.

    The two sides are tokenised apart, so nothing in them depends on the number or its length.
    """
    reach = size * _CHARACTERS_A_TOKEN
    sides = []  # each is the stretches of text between any other masks
    for text, blank in blanks:
        before = text[max(0, blank.start - reach) : blank.start]
        after = text[blank.end : blank.end + reach]
        for side in (before, after):
            sides.append([stretch.rstrip() for stretch in MASK.split(side)])
    tokenised = iter(tokenizer.ids(list(itertools.chain.from_iterable(sides))))

    def joined(stretches: list[str]) -> list[int]:
        ids = next(tokenised)
        for _ in stretches[1:]:
            ids += [tokenizer.mask, *next(tokenised)]
        return ids

    for before_side, after_side in zip(sides[::2], sides[1::2], strict=True):
        before_ids, after_ids = joined(before_side), joined(after_side)
        kept = min(len(before_ids), max(size // 2, size - len(after_ids)))
        yield before_ids[len(before_ids) - kept :], after_ids[: size - kept]
