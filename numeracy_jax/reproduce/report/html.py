"""Writes a report as one self-contained web page."""

import re
from collections.abc import Sequence

import jinja2

from numeracy_jax.formats.writers.highlight import show_controls
from numeracy_jax.reproduce.report.axes import Axes
from numeracy_jax.reproduce.report.blocks import Block, Heading, Paragraph, Table


def to_html(blocks: Sequence[Block]) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters.update(anchor=_anchor, line=_line)
    templates.tests.update(
        heading=lambda block: isinstance(block, Heading),
        paragraph=lambda block: isinstance(block, Paragraph),
        table=lambda block: isinstance(block, Table),
    )
    return templates.get_template("report.html.jinja").render(blocks=blocks, axes=Axes)


def _anchor(text: str) -> str:
    return "-".join(re.findall(r"\w+", text.lower()))


def _line(text: str) -> str:
    return show_controls(" ".join(text.split()))
