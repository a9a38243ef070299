"""What a whole report adds to the papers' tables: surveys, ablations, examples and curves."""

import collections
import math
from collections.abc import Iterator, Sequence

from numeracy_jax.reproduce import published
from numeracy_jax.reproduce.findings import Findings
from numeracy_jax.reproduce.published import type_metrics
from numeracy_jax.reproduce.report import claims, runs, tables
from numeracy_jax.reproduce.report.blocks import Block, Cell, Chart, Heading, Paragraph, Table
from numeracy_jax.reproduce.report.sections import TYPE_COLUMNS, under_headings
from numeracy_jax.reproduce.report.tables import Cells, Line
from numeracy_jax.tasks.task import Outcome


def details(findings: Findings) -> Iterator[Block]:
    sections = {
        "Ablations": claims.judge(findings, "Claim", claims.ABLATION_CLAIMS),
        "Errors by type": _errors(findings),
        "The data": _surveys(findings),
        "Examples": _all_examples(findings),
        "Training curves": _curves(findings),
        "Runs": runs.finished(findings),
        "Not run": runs.unfinished(findings),
    }
    return under_headings(sections)


def _errors(findings: Findings) -> Iterator[Block]:
    for split, title in {"test": "Table 2", "out_of_domain": "Table 2, out of domain"}.items():
        lines = [Line(m.title(), "nuer", type_metrics(split, m)) for m in ("precision", "recall")]
        yield from tables.scores(findings, title, TYPE_COLUMNS, lines)
    tested = (("nuer", "test"), ("nuer", "out_of_domain"), ("nuer_few_shot", "test"))
    matrices = [matrix for name, split in tested for matrix in _confusion(findings, name, split)]
    if matrices:
        yield Paragraph("A row for each label and a column for each prediction, summed over seeds.")
        yield from matrices


def _confusion(findings: Findings, name: str, split: str) -> Iterator[Block]:
    kinds = [*published.TYPES, "OTHER"]
    for row, seeds in findings.finished(name).items():
        if f"{split}.f1" not in seeds[0].metrics:
            continue
        rows: list[Cells] = []
        for label in kinds:
            keys = (f"{split}.confusion.{label}.{guess}" for guess in kinds)
            counts = [sum(run.metrics[key] for run in seeds) for key in keys]
            heats = [math.ceil(4 * math.sqrt(count / max(sum(counts), 1))) for count in counts]
            cells = (Cell(f"{n:,}", f"heat-{heat}") for n, heat in zip(counts, heats, strict=True))
            rows.append([label, *cells])
        yield Table([f"{row}, {split.replace('_', ' ')}", *kinds], rows, range(1, len(kinds) + 1))


def _surveys(findings: Findings) -> Iterator[Block]:
    meanings = {
        "nuer_types": "Table 1: SQuAD-Num's numerals of each type. We label every numeral in the"
        " answers' sentences and in the questions, so our counts are larger.",
        "fitb_magnitudes": "The percentage of masked numbers with so many digits before the point.",
        "cloze_differences": "The percentage of questions by d, the options' mean distance from"
        " the answer.",
        "cloze_sentences": "The similarity of the answer's sentences to the other options'. The"
        " poster doesn't say which texts its own are of.",
    }
    for name, meaning in meanings.items():
        theirs = published.SURVEYS[name]
        rows: list[Cells] = []
        for preset in findings.presets:
            if ours := findings.surveys.get((preset, name)):
                rows.append([f"ours, {preset}", *(f"{round(ours[key], 2):,g}" for key in theirs)])
        if rows:
            first = tables.as_published(["published", *(f"{x:,g}" for x in theirs.values())])
            yield Paragraph(meaning)
            yield Table(["Source", *theirs], [first, *rows], figures=range(1, len(theirs) + 1))


def _all_examples(findings: Findings) -> Iterator[Block]:
    yield from _examples(findings, "Figure 1: tagged sentences", "nuer")
    yield from _examples(findings, "Answers", "jem_baseline", "jem", "jem_best")
    yield from _examples(findings, "Figure 2: ten guesses", "fitb_baseline", "fitb_type_given")
    yield from _examples(findings, "Choices", "cloze_bert", "cloze_nemo", "cloze_best")
    yield from _examples(findings, "Open answers", "cloze_open", "cloze_open_best")


def _examples(findings: Findings, title: str, *names: str) -> Iterator[Block]:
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


def _curves(findings: Findings) -> Iterator[Block]:
    """The first seed of each row, with the rows of one config in one chart."""
    charts: dict[str, Chart] = {}
    for row, (run, *_) in findings.runs.items():
        for measure, curve in run.curves.items():
            title = f"{measure} by step: {row.config} ({row.preset})"
            if curve:
                charts.setdefault(title, Chart(title, {})).curves[row.name] = curve
    yield from charts.values()
