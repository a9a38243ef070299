"""What a sweep asks of a worker, and what it hears back. Both travel as JSON."""

import dataclasses
from typing import Any


@dataclasses.dataclass(frozen=True)
class Job:
    """The run of `numeracy train --config=CONFIG --config.KEY=VALUE ... --workdir=WORKDIR`."""

    name: str
    config: str
    overrides: dict[str, Any]
    workdir: str


@dataclasses.dataclass(frozen=True)
class Outcome:
    """A run that is done has scores, one that failed an error, and one that was stopped neither."""

    name: str
    validation: dict[str, Any] | None = None
    test: dict[str, Any] | None = None
    error: str = ""
    is_crash: bool = False  # an error that we didn't foresee

    @property
    def is_done(self) -> bool:
        return self.validation is not None

    @property
    def is_stopped(self) -> bool:
        return not (self.is_done or self.error)
