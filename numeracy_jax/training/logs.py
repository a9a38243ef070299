"""A run's progress bar, JSON-lines log and TensorBoard log."""

import json
import sys
from typing import Any

import tqdm
from etils import epath

from numeracy_jax.formats.atomic import atomic_output
from numeracy_jax.formats.jsonl import write_jsonl
from numeracy_jax.parallel import hosts
from numeracy_jax.training.board import open_board


class Logs:
    """Only the leader writes. A resumed run's log reads as if it had never stopped."""

    def __init__(self, workdir: epath.Path, first_step: int, steps: int):
        self._file = workdir / "metrics.jsonl"
        self._lines: list[dict[str, Any]] = []
        self._unsaved = 0
        self._board = None
        self.bar = tqdm.tqdm(
            desc="train",
            total=steps,
            initial=first_step,
            unit="step",
            disable=not hosts.is_leader(),
            mininterval=0.5 if sys.stderr.isatty() else 30,
            maxinterval=60,
        )
        if hosts.is_leader():
            earlier = self._file.read_text().splitlines() if self._file.exists() else []
            self._lines = [line for line in map(json.loads, earlier) if line["step"] <= first_step]
            self._board = open_board(workdir / "tensorboard", first_step)

    def write(self, step: int, split: str, metrics: dict[str, Any]) -> None:
        if self._board is None:
            return
        scalars = {name: x for name, x in metrics.items() if isinstance(x, int | float)}
        self._lines.append({"step": step, "split": split, **scalars})
        for name, value in scalars.items():
            self._board.add_scalar(f"{split}/{name}", value, step)
        self._unsaved += 1
        # A bucket can't append, so the file is rewritten: less often as it grows.
        if self._unsaved > len(self._lines) // 100:
            self.flush()

    def flush(self) -> None:
        if self._board is not None:
            with atomic_output(self._file) as stream:
                write_jsonl(self._lines, stream)
            self._unsaved = 0

    def close(self) -> None:
        self.flush()
        self.bar.close()
        if self._board is not None:
            self._board.close()
