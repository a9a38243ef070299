"""Keeps a run's best weights and its latest state, without holding up its steps."""

import concurrent.futures
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from etils import epath

from numeracy_jax.models.batch import Params
from numeracy_jax.parallel import hosts
from numeracy_jax.training.checkpoints import Checkpoints


class Best(NamedTuple):
    step: int
    score: float
    metrics: dict[str, Any]
    params: Params


class Saver:
    """Every host has the whole state, so all of them read and only the leader writes.

    The best weights wait in memory for the next checkpoint: an epoch can be shorter than a write.
    Every host must call `save` and `wait`, which raise the error of the write before on all.

    Attributes:
        latest: the state's checkpoints, for resuming.
    """

    def __init__(self, workdir: epath.Path, like: Params):
        with hosts.leader_first():  # it clears away what a crash left half-written
            self.latest = Checkpoints(workdir / "checkpoints")
            self._best_folder = Checkpoints(workdir / "best")
        with hosts.failing_together():
            self.best = self._read_best(like)
        self._thread = concurrent.futures.ThreadPoolExecutor(1)
        self._writing = self._thread.submit(time.monotonic)  # gives the time at which it ended

    def offer(self, candidate: Best) -> None:
        """After a crash the best can be from a step that is yet to be replayed."""
        best = self.best
        if best is None or (candidate.step > best.step and candidate.score >= best.score):
            self.best = candidate

    def wants_attention(self, seconds: float) -> bool:
        """Whether the last write failed, or ended at least so long ago."""
        if not (hosts.is_leader() and self._writing.done()):
            return False
        if self._writing.exception():
            return True
        return time.monotonic() - self._writing.result() >= seconds

    def save(
        self, step: int, arrays: dict[str, Any], notes: dict[str, Any], first: Callable[[], None]
    ) -> None:
        """Writes in the background. `first` writes whatever else a resumed run counts on."""
        self.wait()
        best = self.best

        def write() -> float:
            first()
            if best and best.step != self._best_folder.step:  # these steps won't be validated again
                scores = {"score": best.score, "metrics": best.metrics}
                self._best_folder.save(best.step, {"params": best.params}, scores)
            self.latest.save(step, arrays, notes)
            return time.monotonic()

        if hosts.is_leader():
            self._writing = self._thread.submit(write)

    def wait(self) -> None:
        with hosts.failing_together():
            self._writing.result()

    def close(self) -> None:
        self._thread.shutdown()
        self.latest.close()
        self._best_folder.close()

    def _read_best(self, like: Params) -> Best | None:
        if self._best_folder.step is None:
            return None
        notes = self._best_folder.notes()
        params = self._best_folder.arrays({"params": like})["params"]
        return Best(self._best_folder.step, notes["score"], notes["metrics"], params)
