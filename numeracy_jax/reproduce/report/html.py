"""Writes a report as one self-contained web page."""

import html
import re
from collections.abc import Sequence

from numeracy_jax.formats.writers.highlight import show_controls
from numeracy_jax.reproduce.report.blocks import Block, Cell, Chart, Heading, Paragraph, Table
from numeracy_jax.reproduce.report.svg import draw

_COLORS = ("#3b82c4", "#e08214", "#2a9d6f", "#d6455d", "#9467bd", "#a9744f", "#17b0c4", "#8a8a8a")
_CURVES = "\n".join(f".curve-{n} {{ color: {color}; }}" for n, color in enumerate(_COLORS))
_HEATS = "\n".join(f".heat-{n} {{ background: #3b82c4{n * n * 8:02x}; }}" for n in range(1, 5))
_HEAD = f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Results</title>
<style>
:root {{ color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif; }}
body {{ max-width: 68rem; margin: auto; padding: 0 1rem 3rem; }}
h2 {{ margin-top: 2.5rem; border-bottom: 2px solid #8886; }}
p {{ max-width: 52rem; }}
nav {{ display: flex; flex-wrap: wrap; gap: .2rem 1.2rem; margin-top: 1rem; font-size: .9rem; }}
code {{ font-size: .88em; }}
.table {{ margin: 1rem 0; overflow-x: auto; }}
table {{ border-collapse: collapse; font-size: .88rem; }}
th, td {{ padding: .25rem .6rem; text-align: left; vertical-align: top; }}
th {{ border-bottom: 2px solid #8886; }}
tr:not(:has(td:first-child:empty)) td {{ border-top: 1px solid #8883; }}
.figure {{ text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }}
.published, .heat-0 {{ color: #808080; }}
.published {{ font-style: italic; }}
.holds {{ color: #2a9d6f; font-weight: 700; }}
.fails {{ color: #d6455d; font-weight: 700; }}
figure {{ display: inline-block; width: min(100%, 32rem); margin: 1rem 1rem 0 0;
  vertical-align: top; }}
figcaption {{ font-weight: 600; }}
figure span {{ display: inline-block; margin-right: 1rem; font-size: .85rem; }}
svg line {{ stroke: #8884; }}
svg text {{ fill: #808080; font-size: 11px; }}
svg circle {{ fill: currentColor; }}
svg polyline {{ fill: none; stroke: currentColor; stroke-width: 1.6; }}
{_CURVES}
{_HEATS}
</style>
</head>
<body>
"""


def to_html(blocks: Sequence[Block]) -> str:
    sections = (block.text for block in blocks if isinstance(block, Heading) and block.level == 2)
    links = "".join(f'<a href="#{_anchor(text)}">{_escape(text)}</a>' for text in sections)
    return "\n".join([f"{_HEAD}<nav>{links}</nav>", *map(_block, blocks), "</body>\n</html>\n"])


def _block(block: Block) -> str:
    match block:
        case Heading(level, text):
            return f'<h{level} id="{_anchor(text)}">{_escape(text)}</h{level}>'
        case Paragraph(text):
            return "<p>" + re.sub("`([^`]*)`", r"<code>\1</code>", _escape(text)) + "</p>"
        case Table():
            header = _row(block, [Cell(text) for text in block.header], "th")
            rows = "\n".join(_row(block, cells, "td") for cells in block.cells())
            return f'<div class="table"><table>\n{header}\n{rows}\n</table></div>'
        case Chart(title, curves):
            keys = (f'<span class="curve-{n}">● {_escape(x)}</span>' for n, x in enumerate(curves))
            caption = f"<figcaption>{_escape(title)}</figcaption>"
            return f"<figure>{caption}{draw(block)}{''.join(keys)}</figure>"


def _row(table: Table, cells: list[Cell], tag: str) -> str:
    written = []
    for column, (text, style) in enumerate(cells):
        classes = f"{style} figure".strip() if column in table.figures else style
        content = f"<code>{_escape(text)}</code>" if style == "code" else _escape(text)
        written.append(f'<{tag} class="{classes}">{content}</{tag}>')
    return f"<tr>{''.join(written)}</tr>"


def _anchor(text: str) -> str:
    return "-".join(re.findall(r"\w+", text.lower()))


def _escape(text: str) -> str:
    return html.escape(show_controls(" ".join(text.split())))
