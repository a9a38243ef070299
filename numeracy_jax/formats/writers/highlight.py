"""What the terminal and the web page share: a colour for each type, and text made safe to show."""

import functools
import itertools
import re
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from numeracy_jax.numerals.types import OTHER

# Backgrounds for black text, all from the 256 colours that terminals have.
_COLORS: dict[str | None, tuple[int, str]] = {
    "YEAR": (117, "#87d7ff"),
    "COUNT": (221, "#ffd75f"),
    "PERCENTAGE": (183, "#d7afff"),
    "AGE": (210, "#ff8787"),
    "SIZE": (122, "#87ffd7"),
    "DATE": (215, "#ffaf5f"),
    "MONEY": (113, "#87d75f"),
    "DURATION": (218, "#ffafd7"),
    "TIME": (111, "#87afff"),
    "ERA": (180, "#d7af87"),
    "ORDINAL": (192, "#d7ff87"),
    "NAME": (152, "#afd7d7"),
}
_GREY = (252, "#d0d0d0")
_LEVELS = {2: "87", 3: "af", 4: "d7", 5: "ff"}  # the light part of the terminal's colour cube

# Control codes, and the bidirectional overrides that would reorder what follows them.
_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def terminal_color(number_type: str | None) -> int:
    return _color(number_type)[0]


def web_color(number_type: str | None) -> str:
    return _color(number_type)[1]


@functools.lru_cache(maxsize=1024)
def _color(number_type: str | None) -> tuple[int, str]:
    """A user's own label gets its colour by its hash, so that it is the same on every page."""
    if number_type in _COLORS or number_type in (None, OTHER):
        return _COLORS.get(number_type, _GREY)
    shades = [shade for shade in itertools.product(_LEVELS, repeat=3) if len(set(shade)) > 1]
    red, green, blue = shades[zlib.crc32(ascii(number_type).encode()) % len(shades)]
    return 16 + 36 * red + 6 * green + blue, f"#{_LEVELS[red]}{_LEVELS[green]}{_LEVELS[blue]}"


def show_controls(text: str) -> str:
    """Spells out control characters other than the tab, as Python's escapes."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def stretches(text: str, spans: Iterable[Any]) -> Iterator[tuple[str, Any]]:
    """The whole text in pieces, each with its span, or with None between spans."""
    position = 0
    for span in spans:
        if position < span.start:
            yield text[position : span.start], None
            position = span.start
        if position < span.end:  # what spans share is shown once
            yield text[position : span.end], span
            position = span.end
    yield text[position:], None
