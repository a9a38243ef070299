"""Writes tagged records for a terminal, a line each."""

from collections.abc import Iterable, Sequence
from typing import BinaryIO

from numeracy_jax.formats.writers.highlight import highlight, show_controls, terminal_color
from numeracy_jax.formats.writers.record import Tagged
from numeracy_jax.numerals.numeral import Numeral


def write_color(chunks: Iterable[Sequence[Tagged]], stream: BinaryIO) -> None:
    for chunk in chunks:
        for record in chunk:
            stream.write(f"{highlight(record, show_controls, _mark)}\n".encode())
        stream.flush()


def _mark(numeral: Numeral) -> str:
    colors = f"38;5;16;48;5;{terminal_color(numeral.type)}"
    # The brackets keep the type apart from the text where colours are lost, as in a paste.
    label = f"[{numeral.type}]" if numeral.type else ""
    return f"\x1b[1;{colors}m{show_controls(numeral.text)}\x1b[22m{show_controls(label)}\x1b[0m"
