"""Tables and plots of our scores, beside the published ones."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from numeracy_jax.reproduce import published
from numeracy_jax.reproduce.findings import Findings, is_shortened
from numeracy_jax.reproduce.report.blocks import Block, Cell, Plot, Point, Table
from numeracy_jax.reproduce.report.statistics import mean_and_spread
from numeracy_jax.reproduce.suite import Experiment
from numeracy_jax.reproduce.summary import Summary

Cells = list[str | Cell]


class Line(NamedTuple):
    label: str
    name: str  # of a row of the suite; none, for a line with only a published figure
    metrics: Sequence[str]
    published_as: str = ""


def scores(
    findings: Findings, title: str, columns: Sequence[str], lines: Sequence[Line]
) -> Iterator[Block]:
    """Each published line with ours under it. There is no table unless one of ours has run."""
    rows: list[Cells] = []
    has_ours = False
    for line in lines:
        ours = list(_ours(line, findings))
        has_ours |= bool(ours)
        sources = ours if findings.is_only_sample else [*_published(line), *ours]
        rows += [[line.label if at == 0 else "", *cells] for at, cells in enumerate(sources)]
    if has_ours:
        header = [title, "Source", "Encoder", *columns]
        yield Table(header, rows, figures=range(3, len(header)))


def accuracies(findings: Findings, models: Mapping[str, str]) -> Iterator[Block]:
    """Has a line for each of our rows among `models`, with the published accuracy as a column."""
    metrics = ["test.accuracy", "test.partly_read"]
    rows: list[Cells] = []
    for name, label in models.items():
        theirs = None if findings.is_only_sample else published.RESULTS.get(name)
        figure = Cell(_figure([theirs.metrics[metrics[0]]] if theirs else []), "published")
        for at, ours in enumerate(_ours(Line(label, name, metrics), findings)):
            rows.append([label, *ours, figure] if at == 0 else ["", *ours, ""])
    if rows:
        header = ["Model", "Source", "Encoder", "Accuracy", "Partly read", "Published"]
        yield Table(header, rows, figures=range(3, len(header)))


def learning_curve(
    findings: Findings, arms: Mapping[str, Sequence[str]], metric: str
) -> Iterator[Block]:
    """Plots the small rows of each arm by their training examples, if any arm has two sizes."""
    small = {row.name: runs for row, runs in findings.runs.items() if row.preset == "small"}
    curves = {}
    for arm, names in arms.items():
        points = [_point(small[name], metric) for name in names if name in small]
        if len({point.size for point in points}) > 1:
            curves[arm] = points
    if curves:
        yield Plot("learning_curve.svg", "Test exact match by training questions", curves)


def as_published(texts: list[str]) -> Cells:
    return [Cell(text, "published") for text in texts]


def _point(runs: list[Summary], metric: str) -> Point:
    mean, spread = mean_and_spread([run.metrics[metric] for run in runs])
    return Point(runs[0].metrics["train.examples"], mean, spread or 0.0, len(runs))


def _published(line: Line) -> Iterator[Cells]:
    if theirs := published.RESULTS.get(line.published_as or line.name):
        values = ([theirs.metrics[m]] if m in theirs.metrics else [] for m in line.metrics)
        yield as_published(["published", theirs.encoder, *map(_figure, values)])


def _ours(line: Line, findings: Findings) -> Iterator[Cells]:
    for row, runs in findings.finished(line.name).items():
        values = [_values(runs, metric) for metric in line.metrics]
        if any(values):
            yield [_source(row, runs), _encoder(runs[0]), *map(_figure, values)]


def _values(runs: list[Summary], metric: str) -> list[float]:
    figures = (run.figure(metric) for run in runs)
    return [figure for figure in figures if figure is not None]


def _source(row: Experiment, runs: list[Summary]) -> str:
    seeds = f"{len(runs)} seed{'s' * (len(runs) > 1)}"
    return f"{row.preset}, {seeds}{', shortened' * is_shortened(row, runs[0])}"


def _figure(values: list[float]) -> str:
    if not values:
        return ""
    mean, spread = mean_and_spread(values)
    form = ".2f" if mean <= 100 else ",.0f"
    return f"{mean:{form}}" + ("" if spread is None else f" ± {spread:{form}}")


def _encoder(run: Summary) -> str:
    if run.encoder is None:
        return "none"
    layers = run.config.get("model.layers")
    return run.encoder.rpartition("/")[2] + (f", {layers} layers" if layers else "")
