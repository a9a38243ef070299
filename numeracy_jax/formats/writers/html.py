"""Writes texts as one self-contained web page, with their spans highlighted."""

import collections
import dataclasses
import functools
from collections.abc import Iterator
from typing import Any, BinaryIO

from numeracy_jax.formats.writers.highlight import show_controls, stretches, web_color
from numeracy_jax.formats.writers.result import Chunks, Spans
from numeracy_jax.numerals.types import ALL_TYPES

_SHOWN_OTHERWISE = ("text", "start", "end", "type")


@dataclasses.dataclass
class _Tally:
    records: int = 0
    types: collections.Counter[str | None] = dataclasses.field(default_factory=collections.Counter)


def write_html(chunks: Chunks, stream: BinaryIO, spans: Spans | None) -> None:
    assert spans
    tally = _Tally()

    def texts() -> Iterator[Iterator[tuple[str, Any]]]:
        for chunk in chunks:
            for result in chunk:
                found = result.added[spans.key]
                tally.records += 1
                tally.types.update(span.type for span in found)
                yield stretches(result.text, found)
            stream.flush()

    detailed = [name for name in spans.attributes if name not in _SHOWN_OTHERWISE]
    page = _template().generate(
        heading=spans.key.capitalize(),
        texts=texts(),
        tally=tally,
        types=ALL_TYPES,
        color=web_color,
        details=functools.partial(_details, detailed),
    )
    stream.writelines(map(str.encode, page))


def _template() -> Any:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("numeracy_jax.formats.writers"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_printable,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template("spans.html.jinja")


def _details(names: list[str], span: Any) -> str:
    values = {name: getattr(span, name) for name in names}
    if values.get("score") is not None:
        values["score"] = f"{values['score']:.2f}"
    return ", ".join(f"{name} {value}" for name, value in values.items() if value is not None)


def _printable(value: Any) -> str:
    text = str(value)
    if text.isprintable():
        return text
    return "\n".join(map(show_controls, text.replace("\r\n", "\n").split("\n")))
