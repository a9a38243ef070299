"""The ticks of a chart or a plot, and where its points fall in the picture."""

import math

from numeracy_jax.reproduce.report.blocks import Chart, Plot


class _Axes:
    TOP: int
    BOTTOM: int
    values: list[float]

    def y(self, value: float) -> float:
        share = (value - self.values[0]) / (self.values[-1] - self.values[0])
        return round(self.BOTTOM - (self.BOTTOM - self.TOP) * share, 1)


class ChartAxes(_Axes):
    WIDTH, HEIGHT = 480, 230
    LEFT, RIGHT, TOP, BOTTOM = 44, 460, 10, 206  # of the plot

    def __init__(self, chart: Chart):
        points = [point for curve in chart.curves.values() for point in curve]
        steps, values = zip(*points, strict=True)
        self.steps = _ticks(0, max(5, *steps))
        self.values = _ticks(min(values), max(values))

    def x(self, step: float) -> float:
        return round(self.LEFT + (self.RIGHT - self.LEFT) * step / self.steps[-1], 1)


class PlotAxes(_Axes):
    """Sizes are on a log scale."""

    WIDTH = 680
    LEFT, RIGHT, TOP, BOTTOM = 170, 668, 36, 276
    _INSET = 56  # room for the figures under the first size and the last

    def __init__(self, plot: Plot):
        points = [point for curve in plot.curves.values() for point in curve]
        self.sizes = sorted({point.size for point in points})
        low = min(point.mean - point.spread for point in points)
        high = max(point.mean + point.spread for point in points)
        self.values = _ticks(low, high)

    def x(self, size: int) -> float:
        share = math.log(size / self.sizes[0]) / math.log(self.sizes[-1] / self.sizes[0])
        return round(
            self.LEFT + self._INSET + (self.RIGHT - self.LEFT - 2 * self._INSET) * share, 1
        )


def _ticks(low: float, high: float) -> list[float]:
    """Round numbers, from at most `low` to at least `high`."""
    rough = (high - low or 1) / 5
    unit = 10 ** math.floor(math.log10(rough))
    gap = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    first = math.floor(low / gap)
    return [gap * n for n in range(first, max(math.ceil(high / gap), first + 1) + 1)]
