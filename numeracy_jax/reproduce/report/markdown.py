"""Writes a report as Markdown."""

import re
import textwrap
from collections.abc import Iterable

from numeracy_jax.formats.writers.highlight import show_controls
from numeracy_jax.reproduce.report.blocks import Block, Cell, Chart, Heading, Paragraph, Plot, Table

_MARKUP = re.compile(r"[\\`*\[\]|&~$]|<(?![ =])|(?<![^\W_])_|_(?![^\W_])")
_POINTS = 6  # of a curve


def to_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_block, blocks)) + "\n"


def _block(block: Block) -> str:
    match block:
        case Heading(level, text):
            return f"{'#' * level} {text}"
        case Paragraph(text):
            return textwrap.fill(text, 100, break_long_words=False, break_on_hyphens=False)
        case Table():
            return _table(block)
        case Plot(file, title):
            return f"![{title}]({file})"
        case Chart(title, curves):
            rows = [[name, _points(curve)] for name, curve in curves.items()]
            return _table(Table([title, "Step: value"], rows))


def _table(table: Table) -> str:
    rule = ["--:" if column in table.figures else "---" for column in range(len(table.header))]
    rows = [map(_escape, table.header), rule, *(map(_cell, row) for row in table.cells())]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _cell(cell: Cell) -> str:
    if cell.style == "code":
        return "`" + show_controls(cell.text).replace("`", "'").replace("|", r"\|") + "`"
    mark = {"published": "*", "holds": "**", "fails": "**"}.get(cell.style, "")
    return cell.text and f"{mark}{_escape(cell.text)}{mark}"


def _points(curve: list[tuple[int, float]]) -> str:
    picked = sorted({round(n * (len(curve) - 1) / (_POINTS - 1)) for n in range(_POINTS)})
    return " · ".join("{}: {:.2f}".format(*curve[at]) for at in picked)


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", show_controls(" ".join(text.split())))
