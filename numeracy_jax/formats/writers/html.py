"""Writes tagged records as one self-contained web page."""

import collections
import html
from collections.abc import Iterable, Sequence
from typing import BinaryIO

from numeracy_jax.formats.writers.highlight import highlight, show_controls, web_color
from numeracy_jax.formats.writers.record import Tagged
from numeracy_jax.numerals.numeral import Numeral
from numeracy_jax.numerals.types import ALL_TYPES

_TYPE_STYLES = "\n".join(
    f'mark[data-type="{name}"] {{ background: {web_color(name)}; }}' for name in ALL_TYPES
)
_HEAD = f"""<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Numerals by type</title>
<style>
:root {{ color-scheme: light dark; font: 17px/1.9 system-ui, sans-serif; }}
body {{ display: flex; flex-direction: column; max-width: 58rem; margin: auto; padding: 0 1rem; }}
header {{ order: -1; padding: 1rem 0; border-bottom: 2px solid #8886; }}
h1 {{ margin: 0; font-size: 1.4rem; }}
header p {{ margin: 0 0 .4rem; opacity: .7; }}
header ul {{ display: flex; flex-wrap: wrap; gap: .1rem .4rem; margin: 0; padding: 0; }}
header li {{ display: block; font-size: .8rem; }}
main p {{ margin: 0; padding: .55rem 0; border-bottom: 1px solid #8883; white-space: pre-wrap;
  overflow-wrap: anywhere; }}
mark {{ padding: .15em .35em; border-radius: .3em; font-weight: 600; color: #000;
  background: {web_color(None)}; print-color-adjust: exact; }}
main mark[data-type]::after {{ content: "\\a0" attr(data-type); font-size: .62em;
  vertical-align: .15em; }}
{_TYPE_STYLES}
</style>
</head>
<body>
<main>
"""


def write_html(chunks: Iterable[Sequence[Tagged]], stream: BinaryIO) -> None:
    stream.write(_HEAD.encode())
    records = 0
    counts: collections.Counter[str | None] = collections.Counter()
    for chunk in chunks:
        for record in chunk:
            stream.write(f'<p dir="auto">{highlight(record, _escape, _mark)}</p>\n'.encode())
            counts.update(numeral.type for numeral in record.numerals)
        records += len(chunk)
        stream.flush()
    # The counts are known only now. The style sheet moves the legend to the top.
    stream.write(f"</main>\n{_legend(records, counts)}\n</body>\n</html>\n".encode())
    stream.flush()


def _legend(records: int, counts: collections.Counter[str | None]) -> str:
    entries = "".join(
        f"<li><mark{_type_attribute(name)}>{_escape(name or 'no type')} {count:,}</mark></li>\n"
        for name, count in counts.most_common()
    )
    summary = f"Records: {records:,} · Numerals: {counts.total():,}"
    return f"<header>\n<h1>Numerals by type</h1>\n<p>{summary}</p>\n<ul>\n{entries}</ul>\n</header>"


def _mark(numeral: Numeral) -> str:
    score = None if numeral.score is None else f"{numeral.score:.2f}"
    details = {
        "value": numeral.value,
        "scaled": numeral.scaled,
        "unit": numeral.unit,
        "score": score,
    }
    tip = _escape(
        ", ".join(f"{name} {detail}" for name, detail in details.items() if detail is not None)
    )
    return f'<mark{_type_attribute(numeral.type)} title="{tip}">{_escape(numeral.text)}</mark>'


def _type_attribute(number_type: str | None) -> str:
    return f' data-type="{_escape(number_type)}"' if number_type else ""


def _escape(text: str) -> str:
    lines = text.replace("\r\n", "\n").split("\n")
    return html.escape("\n".join(map(show_controls, lines)))
