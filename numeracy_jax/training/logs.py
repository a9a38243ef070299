"""A run's progress bar, JSON-lines log and TensorBoard log."""

import collections
import contextlib
import json
import sys
import threading
import time
from typing import Any, NamedTuple

import tqdm
from etils import epath

from numeracy_jax.errors import NumeracyError, reason
from numeracy_jax.formats.atomic import atomic_output
from numeracy_jax.formats.jsonl import write_jsonl
from numeracy_jax.formats.places import is_remote
from numeracy_jax.parallel import hosts
from numeracy_jax.training.board import Board

_FLUSH_SECONDS = 10.0
_BUCKET_SECONDS = 1.0  # a bucket takes one write to an object in so long


class _Entry(NamedTuple):
    step: int
    split: str
    scalars: dict[str, float]
    when: float


class Logs:
    """The leader writes them, from a thread. A resumed run's read as if it had never stopped."""

    def __init__(self, workdir: epath.Path, first_step: int, steps: int):
        self._files = _Files(workdir, first_step) if hosts.is_leader() else None
        self.bar = tqdm.tqdm(
            desc="train",
            total=steps,
            initial=first_step,
            unit="step",
            disable=not hosts.is_leader(),
            mininterval=0.5 if sys.stderr.isatty() else 30,
            maxinterval=60,
        )
        self._closed = threading.Event()
        self._flusher = threading.Thread(target=self._flush_now_and_then, daemon=True)
        self._flusher.start()

    def write(self, step: int, split: str, metrics: dict[str, Any]) -> None:
        if self._files:
            scalars = {name: x for name, x in metrics.items() if isinstance(x, int | float)}
            self._files.unwritten.append(_Entry(step, split, scalars, time.time()))

    def flush(self) -> None:
        """Returns when all that was logged is written. Any thread may call it."""
        if self._files:
            self._files.flush()

    def close(self) -> None:
        self._closed.set()
        self._flusher.join()
        self.bar.close()
        if self._files:
            # What a checkpoint needs was flushed with it, and an error here would hide its cause.
            with contextlib.suppress(NumeracyError, OSError):
                self._files.close()

    def _flush_now_and_then(self) -> None:
        while not self._closed.wait(_FLUSH_SECONDS):
            with contextlib.suppress(NumeracyError):  # the next checkpoint reports a lasting fault
                self.flush()


class _Files:
    def __init__(self, workdir: epath.Path, first_step: int):
        self.unwritten: collections.deque[_Entry] = collections.deque()
        self._file = workdir / "metrics.jsonl"
        earlier = self._file.read_text().splitlines() if self._file.exists() else []
        self._lines = [line for line in map(json.loads, earlier) if line["step"] <= first_step]
        self._is_written = False
        self._board = Board(workdir / "tensorboard", first_step)
        self._lock = threading.Lock()
        self._next_write = 0.0

    def flush(self) -> None:
        with self._lock:
            if not self.unwritten and self._is_written:
                return
            if is_remote(self._file):
                time.sleep(max(0.0, self._next_write - time.monotonic()))
            self._is_written = False
            try:
                self._write()
            except OSError as error:
                raise NumeracyError(
                    f"{self._file.parent}: can't write the logs: {reason(error)}"
                ) from error
            finally:
                self._next_write = time.monotonic() + _BUCKET_SECONDS
            self._is_written = True

    def close(self) -> None:
        with contextlib.closing(self._board):
            self.flush()

    def _write(self) -> None:
        entries = [self.unwritten.popleft() for _ in range(len(self.unwritten))]
        self._lines += ({"step": e.step, "split": e.split, **e.scalars} for e in entries)
        with atomic_output(self._file) as stream:  # all of it, since a bucket can't append
            write_jsonl(self._lines, stream)
        for step, split, scalars, when in entries:
            for name, value in scalars.items():
                self._board.add(f"{split}/{name}", value, step, when)
        self._board.flush()
