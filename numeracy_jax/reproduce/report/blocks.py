"""What a report is made of, whichever way it is written out."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple


class Cell(NamedTuple):
    text: str
    style: str = ""  # code, published, holds, fails, or heat-0 to heat-4


@dataclasses.dataclass(frozen=True)
class Heading:
    level: int
    text: str


@dataclasses.dataclass(frozen=True)
class Paragraph:
    text: str  # `backticks` mark code


@dataclasses.dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]
    figures: range = range(0)  # the columns that hold numbers

    def cells(self) -> list[list[Cell]]:
        return [[Cell(c) if isinstance(c, str) else c for c in row] for row in self.rows]


@dataclasses.dataclass(frozen=True)
class Chart:
    title: str
    curves: dict[str, list[tuple[int, float]]]  # of values by step


class Point(NamedTuple):
    size: int  # of the training data
    mean: float
    spread: float
    seeds: int


@dataclasses.dataclass(frozen=True)
class Plot:
    file: str  # Markdown links to it, and a web page holds it
    title: str
    curves: dict[str, list[Point]]


Block = Heading | Paragraph | Table | Chart | Plot
