"""A sweep's scores: the mean and spread over seeds of each setting, best first."""

import collections
import dataclasses
import statistics
from collections.abc import Sequence

from numeracy_jax.experiments.sweep.grid import Settings
from numeracy_jax.experiments.sweep.jobs import Outcome


@dataclasses.dataclass
class _Row:
    runs: int = 0
    validation: list[float] = dataclasses.field(default_factory=list)
    test: list[float] = dataclasses.field(default_factory=list)

    @property
    def is_whole(self) -> bool:
        return len(self.validation) == self.runs

    def rank(self) -> tuple[bool, float]:
        """The test scores have no say, and nor do the seeds that outlived their fellows."""
        return self.is_whole, statistics.fmean(self.validation or [float("-inf")])


def make_table(settings: Sequence[Settings], outcomes: Sequence[Outcome], metric: str) -> str:
    keys = [key for key in settings[0] if key != "seed"]
    rows: dict[tuple[str, ...], _Row] = collections.defaultdict(_Row)
    for varied, outcome in zip(settings, outcomes, strict=True):
        row = rows[tuple(str(varied[key]) for key in keys)]
        row.runs += 1
        if outcome.validation and outcome.test:
            row.validation.append(outcome.validation[metric])
            row.test.append(outcome.test[metric])
    lines = [[*keys, "runs", f"validation {metric}", f"test {metric}", ""]]
    ranked = sorted(rows.items(), key=lambda item: item[1].rank(), reverse=True)
    for place, (values, row) in enumerate(ranked):
        runs = str(row.runs) if row.is_whole else f"{len(row.validation)} of {row.runs}"
        remark = "best on validation" if keys and place == 0 and row.is_whole else ""
        lines.append([*values, runs, _spread(row.validation), _spread(row.test), remark])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def _spread(scores: list[float]) -> str:
    """The mean, and the sample's standard deviation."""
    if len(scores) < 2:
        return f"{scores[0]:.2f}" if scores else "-"
    return f"{statistics.fmean(scores):.2f} ± {statistics.stdev(scores):.2f}"
