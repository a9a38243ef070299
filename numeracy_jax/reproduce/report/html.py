"""Writes a report as one self-contained web page, and a plot as a picture."""

import re
from collections.abc import Sequence

import jinja2

from numeracy_jax.formats.writers.highlight import show_controls
from numeracy_jax.reproduce.report.axes import ChartAxes, PlotAxes
from numeracy_jax.reproduce.report.blocks import Block, Heading, Paragraph, Plot, Table

_COLORS = ("#3b82c4", "#e08214", "#2a9d6f", "#d6455d", "#9467bd", "#a9744f", "#17b0c4", "#8a8a8a")


def to_html(blocks: Sequence[Block]) -> str:
    return _templates().get_template("report.html.jinja").render(blocks=blocks)


def to_svg(plot: Plot) -> str:
    return _templates().get_template("plot.svg.jinja").render(plot=plot, axes=PlotAxes(plot))


def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.globals.update(colors=_COLORS, chart_axes=ChartAxes)
    templates.filters.update(anchor=_anchor, line=_line, svg=to_svg)
    templates.tests.update(
        heading=lambda block: isinstance(block, Heading),
        paragraph=lambda block: isinstance(block, Paragraph),
        table=lambda block: isinstance(block, Table),
        plot=lambda block: isinstance(block, Plot),
    )
    return templates


def _anchor(text: str) -> str:
    return "-".join(re.findall(r"\w+", text.lower()))


def _line(text: str) -> str:
    return show_controls(" ".join(text.split()))
