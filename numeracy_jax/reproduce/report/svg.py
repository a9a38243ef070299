"""Draws a chart's curves as SVG, for a page whose style sheet colours them."""

import html
import math
from collections.abc import Iterator

from numeracy_jax.reproduce.report.blocks import Chart

_WIDTH, _HEIGHT = 480, 230
_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 460, 10, 206  # of the plot


def draw(chart: Chart) -> str:
    size = f'viewBox="0 0 {_WIDTH} {_HEIGHT}"'
    shapes = "".join(_shapes(chart))
    return f'<svg {size} role="img" aria-label="{html.escape(chart.title)}">{shapes}</svg>'


def _shapes(chart: Chart) -> Iterator[str]:
    points = [point for curve in chart.curves.values() for point in curve]
    steps = _ticks(0, max(5, *(step for step, _ in points)))
    values = _ticks(min(value for _, value in points), max(value for _, value in points))

    def x(step: float) -> str:
        return f"{_LEFT + (_RIGHT - _LEFT) * step / steps[-1]:.1f}"

    def y(value: float) -> str:
        return f"{_BOTTOM - (_BOTTOM - _TOP) * (value - values[0]) / (values[-1] - values[0]):.1f}"

    for value in values:
        yield f'<line x1="{_LEFT}" x2="{_RIGHT}" y1="{y(value)}" y2="{y(value)}"/>'
        yield f'<text x="{_LEFT - 6}" y="{y(value)}" dy="4" text-anchor="end">{value:g}</text>'
    for step in steps:
        yield f'<text x="{x(step)}" y="{_BOTTOM + 18}" text-anchor="middle">{step:,.0f}</text>'
    for index, curve in enumerate(chart.curves.values()):
        line = " ".join(f"{x(step)},{y(value)}" for step, value in curve)
        dots = "".join(f'<circle cx="{x(step)}" cy="{y(value)}" r="2.5"/>' for step, value in curve)
        yield f'<g class="curve-{index}"><polyline points="{line}"/>{dots}</g>'


def _ticks(low: float, high: float) -> list[float]:
    """Round numbers, from at most `low` to at least `high`."""
    rough = (high - low or 1) / 5
    unit = 10 ** math.floor(math.log10(rough))
    gap = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    first = math.floor(low / gap)
    return [gap * n for n in range(first, max(math.ceil(high / gap), first + 1) + 1)]
