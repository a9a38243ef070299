"""Writes texts for a terminal, a line each, with their spans highlighted."""

from typing import Any, BinaryIO

from numeracy_jax.formats.writers.highlight import show_controls, stretches, terminal_color
from numeracy_jax.formats.writers.result import Chunks, Spans


def write_color(chunks: Chunks, stream: BinaryIO, spans: Spans | None) -> None:
    assert spans
    for chunk in chunks:
        for result in chunk:
            pieces = stretches(result.text, result.added[spans.key])
            line = "".join(_colored(text, span) for text, span in pieces)
            stream.write(f"{line}\n".encode())
        stream.flush()


def _colored(text: str, span: Any) -> str:
    if span is None:
        return show_controls(text)
    colors = f"38;5;16;48;5;{terminal_color(span.type)}"
    # The brackets keep the type apart from the text where colours are lost, as in a paste.
    label = f"[{span.type}]" if span.type else ""
    return f"\x1b[1;{colors}m{show_controls(text)}\x1b[22m{show_controls(label)}\x1b[0m"
