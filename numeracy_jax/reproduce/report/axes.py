"""A chart's ticks, and where its points fall in the picture."""

import math

from numeracy_jax.reproduce.report.blocks import Chart


class Axes:
    WIDTH, HEIGHT = 480, 230
    LEFT, RIGHT, TOP, BOTTOM = 44, 460, 10, 206  # of the plot

    def __init__(self, chart: Chart):
        points = [point for curve in chart.curves.values() for point in curve]
        steps, values = zip(*points, strict=True)
        self.steps = _ticks(0, max(5, *steps))
        self.values = _ticks(min(values), max(values))

    def x(self, step: float) -> float:
        return round(self.LEFT + (self.RIGHT - self.LEFT) * step / self.steps[-1], 1)

    def y(self, value: float) -> float:
        share = (value - self.values[0]) / (self.values[-1] - self.values[0])
        return round(self.BOTTOM - (self.BOTTOM - self.TOP) * share, 1)


def _ticks(low: float, high: float) -> list[float]:
    """Round numbers, from at most `low` to at least `high`."""
    rough = (high - low or 1) / 5
    unit = 10 ** math.floor(math.log10(rough))
    gap = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    first = math.floor(low / gap)
    return [gap * n for n in range(first, max(math.ceil(high / gap), first + 1) + 1)]
