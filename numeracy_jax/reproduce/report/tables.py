"""The kinds of table and chart that the report draws from the findings."""

import collections
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from numeracy_jax.reproduce import published
from numeracy_jax.reproduce.findings import Findings, changes
from numeracy_jax.reproduce.report.blocks import Block, Cell, Chart, Heading, Paragraph, Table
from numeracy_jax.reproduce.report.statistics import mean_and_spread
from numeracy_jax.reproduce.suite import command
from numeracy_jax.reproduce.summary import Summary
from numeracy_jax.reproduce.surveys import SURVEYS
from numeracy_jax.tasks.task import Outcome

Cells = list[str | Cell]


class Line(NamedTuple):
    label: str
    name: str  # of a row of the suite
    metrics: Sequence[str]
    published_as: str = ""


def scores(findings: Findings, columns: Sequence[str], lines: Sequence[Line]) -> Iterator[Block]:
    """Each published line with ours under it, and then what didn't run as planned."""
    rows: list[Cells] = []
    for line in lines:
        sources = [*_published(line), *_ours(line, findings)]
        rows += [[line.label if at == 0 else "", *cells] for at, cells in enumerate(sources)]
    if rows:
        header = ["", "Source", "Encoder", *columns]
        yield Table(header, rows, figures=range(3, len(header)))
    yield from _departures(findings, list(dict.fromkeys(line.name for line in lines)))


def survey(findings: Findings, name: str, digits: int = 2) -> Iterator[Block]:
    theirs = published.SURVEYS[name]
    rows = [_as_published(["published", *(f"{x:,.{digits}f}" for x in theirs.values())])]
    for preset in findings.presets:
        if ours := findings.surveys.get((preset, name)):
            rows.append([f"ours, {preset}", *(f"{ours[key]:,.{digits}f}" for key in theirs)])
    yield Table(["Source", *theirs], rows, figures=range(1, len(theirs) + 1))
    if len(rows) == 1:
        yield Paragraph(f"Not run: `{name}`.")


def confusion(findings: Findings, name: str, split: str) -> Iterator[Block]:
    kinds = [*published.TYPES, "OTHER"]
    for row, runs in findings.finished(name).items():
        if f"{split}.f1" not in runs[0].metrics:
            continue
        rows: list[Cells] = []
        for label in kinds:
            keys = (f"{split}.confusion.{label}.{guess}" for guess in kinds)
            counts = [sum(run.metrics[key] for run in runs) for key in keys]
            heats = [math.ceil(4 * math.sqrt(count / max(sum(counts), 1))) for count in counts]
            cells = (Cell(f"{n:,}", f"heat-{heat}") for n, heat in zip(counts, heats, strict=True))
            rows.append([label, *cells])
        yield Table([f"{row}, {split.replace('_', ' ')}", *kinds], rows, range(1, len(kinds) + 1))


def examples(findings: Findings, title: str, *names: str) -> Iterator[Block]:
    """Evenly spaced test examples, as the first seed of each row predicts them."""
    by_test_set: dict[str, dict[str, Sequence[Outcome]]] = collections.defaultdict(dict)
    for name in names:
        for row, (run, *_) in findings.finished(name).items():
            if run.examples:
                by_test_set[run.test_set][str(row)] = run.examples
    if by_test_set:
        yield Heading(3, title)
    for models in by_test_set.values():
        same = zip(*models.values(), strict=True)
        rows = [[each[0].text, each[0].truth, *(one.guess for one in each)] for each in same]
        yield Table(["Example", "Truth", *models], rows)


def curves(findings: Findings, task: str) -> Iterator[Block]:
    for preset in findings.presets:
        firsts = {
            row.name: runs[0]
            for row, runs in findings.runs.items()
            if row.preset == preset and runs[0].config["task"] == task
        }
        for title in dict.fromkeys(title for run in firsts.values() for title in run.curves):
            drawn = {name: run.curves[title] for name, run in firsts.items() if run.curves[title]}
            yield Chart(f"{title}: {task} ({preset})", drawn)


def finished_runs(findings: Findings) -> Iterator[Block]:
    rows: list[Cells] = []
    machines = collections.defaultdict(list)
    for row in findings.rows():
        if runs := findings.runs.get(row):
            minutes = mean_and_spread([run.metrics["train.seconds"] / 60 for run in runs])[0]
            counts = (runs[0].metrics[key] for key in ("test.examples", "train.steps"))
            rows.append([
                str(row),
                ", ".join(str(run.seed) for run in runs),
                *(f"{count:,}" for count in counts),
                f"{minutes:.1f}",
                Cell(row.command(changes(row, runs[0])), "code"),
            ])  # fmt: skip
            for hardware in dict.fromkeys(map(_hardware, runs)):
                machines[hardware].append(str(row))
    if rows:
        header = ["Row", "Seeds", "Test examples", "Steps", "Minutes", "Command"]
        yield Table(header, rows, figures=range(1, 5))
        yield Table(["Hardware", "Rows"], [[on, ", ".join(ran)] for on, ran in machines.items()])


def unfinished_runs(findings: Findings) -> Iterator[Block]:
    jobs = {(r.preset, r.name): (r in findings.runs, r.command()) for r in findings.rows()}
    for name, each in SURVEYS.items():
        is_done = any((preset, name) in findings.surveys for preset in findings.presets)
        for at, preset in enumerate(findings.presets):  # one preset's survey serves for all
            jobs[preset, name] = (is_done or at > 0, command(preset, name, each.source))
    rows: list[Cells] = []
    for (preset, name), (is_done, how) in jobs.items():
        errors = dict.fromkeys(findings.errors.get((preset, name), []))
        if errors or not is_done:
            rows.append([f"{name} ({preset})", "; ".join(errors) or "not run", Cell(how, "code")])
    if rows:
        yield Heading(3, "Not run")
        yield Table(["Row", "Status", "Command"], rows)


def _published(line: Line) -> Iterator[Cells]:
    if theirs := published.RESULTS.get(line.published_as or line.name):
        figures = (
            _figure([theirs.metrics[m]] if m in theirs.metrics else []) for m in line.metrics
        )
        yield _as_published(["published", theirs.encoder, *figures])


def _ours(line: Line, findings: Findings) -> Iterator[Cells]:
    for row, runs in findings.finished(line.name).items():
        values = [[run.metrics[m] for run in runs if m in run.metrics] for m in line.metrics]
        if any(values):
            yield [f"ours, {row.preset}", _encoder(runs[0]), *map(_figure, values)]


def _departures(findings: Findings, names: list[str]) -> Iterator[Block]:
    notes: dict[tuple[str, str], list[str]] = collections.defaultdict(list)
    for row in (row for name in names for row in findings.rows(name)):
        if row not in findings.runs:
            notes["Not run", row.preset].append(f"`{row.name}`")
        elif changed := changes(row, findings.runs[row][0]):
            settings = ", ".join(f"`{key}={value}`" for key, value in changed.items())
            notes[f"Run with {settings}", row.preset].append(f"`{row.name}`")
    for (note, preset), rows in notes.items():
        yield Paragraph(f"{note} in the {preset} preset: {', '.join(rows)}.")


def _as_published(texts: list[str]) -> Cells:
    return [Cell(text, "published") for text in texts]


def _figure(values: list[float]) -> str:
    if not values:
        return ""
    mean, spread = mean_and_spread(values)
    form = ".2f" if mean < 500 else ",.0f" if mean < 1e12 else ".2e"
    return f"{mean:{form}}" + ("" if spread is None else f" ± {spread:{form}}")


def _encoder(run: Summary) -> str:
    if run.encoder is None:
        return "none"
    layers = run.config.get("model.layers")
    return run.encoder.rpartition("/")[2] + (f", {layers} layers" if layers else "")


def _hardware(run: Summary) -> str:
    hardware = run.hardware
    count = hardware["cores"] if hardware["platform"] == "cpu" else hardware["devices"]
    unit = "core" if hardware["platform"] == "cpu" else "device"
    return f"{hardware['device']}, {count} {unit}{'s' * (count > 1)}, {hardware['precision']}"
