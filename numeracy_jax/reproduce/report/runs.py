"""Tables of how the rows were run, and of those that weren't."""

import collections
from collections.abc import Iterator
from statistics import fmean

from numeracy_jax.reproduce.findings import Findings, changes
from numeracy_jax.reproduce.report.blocks import Block, Cell, Table
from numeracy_jax.reproduce.report.tables import Cells
from numeracy_jax.reproduce.suite import command
from numeracy_jax.reproduce.summary import Summary
from numeracy_jax.reproduce.surveys import SURVEYS


def conditions(findings: Findings) -> Iterator[Block]:
    """The hardware, and where the runs depart from their rows."""
    names = collections.defaultdict(list)
    for row, runs in findings.runs.items():
        hardware = "; ".join(dict.fromkeys(map(_hardware, runs)))
        departures = [f"{key}={value}" for key, value in changes(row, runs[0]).items()]
        if runs[0].is_from_first_release:
            departures.append("the scanner and tagger of release 0.1.0")
        departures += dict.fromkeys(run.note for run in runs if run.note)
        names[row.preset, hardware, ", ".join(departures)].append(row.name)
    rows = [[", ".join(alike), *condition] for condition, alike in sorted(names.items())]
    if rows:
        yield Table(["Rows", "Preset", "Hardware", "Departures from the preset"], rows)


def finished(findings: Findings) -> Iterator[Block]:
    rows: list[Cells] = []
    for row, runs in findings.runs.items():
        first = runs[0]
        rows.append(
            [
                str(row),
                ", ".join(str(run.seed) for run in runs),
                f"{first.metrics['test.examples']:,}",
                f"{first.metrics['train.steps']:,}",
                f"{fmean(run.metrics['train.seconds'] for run in runs) / 60:.1f}",
                Cell(row.command(changes(row, first)), "code"),
            ]
        )
    if rows:
        header = ["Row", "Seeds", "Test examples", "Steps", "Minutes by the clock", "Command"]
        yield Table(header, rows, figures=range(1, 5))


def unfinished(findings: Findings) -> Iterator[Block]:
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
        yield Table(["Row", "Status", "Command"], rows)


def _hardware(run: Summary) -> str:
    hardware = run.hardware
    count = hardware["cores"] if hardware["platform"] == "cpu" else hardware["devices"]
    unit = "core" if hardware["platform"] == "cpu" else "device"
    return f"{hardware['device']}, {count} {unit}{'s' * (count > 1)}, {hardware['precision']}"
