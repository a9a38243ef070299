"""Hands jobs to whichever slots are free, on one host or on several.

Hosts meet twice a second to say which runs have ended and how many slots are free. From the same
news they all deal out the next jobs alike, so none of them is in charge.
"""

import collections
import concurrent.futures
import contextlib
import dataclasses
import logging
import math
import os
import threading
from collections.abc import Iterator, Sequence

import jax
import msgspec
from etils import epath

from numeracy_jax.errors import NumeracyError, reason
from numeracy_jax.experiments.sweep.jobs import Job, Outcome
from numeracy_jax.experiments.sweep.process import WorkerProcess
from numeracy_jax.formats.places import is_remote
from numeracy_jax.parallel import hosts
from numeracy_jax.parallel.slots import Slot, find_slots
from numeracy_jax.parallel.stopping import noting_sigterm

_log = logging.getLogger(__name__)

_MEETING_SECONDS = 0.5


@dataclasses.dataclass(frozen=True)
class _News:
    ended: list[Outcome]
    running: int
    free: int
    wants_to_stop: bool


def prepare_folder(folder: epath.Path) -> None:
    """Makes the folder for the runs. All hosts must see it, since a run resumes on any of them."""
    if is_remote(folder):
        if not str(folder).startswith("gs://"):
            raise NumeracyError(f"{folder}: a workdir must be a local path or a gs:// one")
        return
    probe = folder / hosts.gather(f".shared-{os.urandom(6).hex()}")[0]
    with hosts.failing_together():
        if hosts.is_leader():
            try:
                os.makedirs(probe)
            except OSError as error:
                raise NumeracyError(f"{folder}: can't write there: {reason(error)}") from error
    is_shared = all(hosts.gather(probe.exists()))
    if hosts.is_leader():
        os.rmdir(probe)
    if not is_shared:
        raise NumeracyError(
            f"{folder} isn't shared by all hosts: put --workdir in a bucket or on a shared disk"
        )


def run_side_by_side(jobs: Sequence[Job], devices_per_run: int) -> list[Outcome]:
    """Starts the jobs in order, and gives their outcomes in order. Every host must call it.

    After SIGTERM to any host or worker, all runs save and no more start.
    """
    _require_same_jobs(jobs)
    with hosts.failing_together():
        slots = find_slots(devices_per_run, math.ceil(len(jobs) / jax.process_count()))
    room = sum(hosts.gather(len(slots)))
    _announce("%d runs, up to %d at a time.", len(jobs), min(room, len(jobs)))
    terminated = threading.Event()
    with noting_sigterm(terminated), contextlib.closing(_Host(slots)) as host:
        ended = {outcome.name: outcome for outcome in _schedule(jobs, host, terminated)}
    return [ended.get(job.name, Outcome(job.name)) for job in jobs]


def _schedule(jobs: Sequence[Job], host: "_Host", terminated: threading.Event) -> Iterator[Outcome]:
    waiting = collections.deque(jobs)
    while True:
        ended = host.collect()
        wants_to_stop = terminated.is_set() or any(outcome.is_stopped for outcome in ended)
        ours = _News(ended, host.running, host.free, wants_to_stop)
        news = msgspec.convert(hosts.gather(msgspec.to_builtins(ours)), list[_News])
        for each in news:
            for outcome in each.ended:
                _report(outcome)
                yield outcome
        if any(each.wants_to_stop for each in news):
            waiting.clear()
            host.stop()
        if not (waiting or any(each.running for each in news)):
            return
        for index in _turns([each.free for each in news])[: len(waiting)]:
            job = waiting.popleft()
            if index == jax.process_index():
                host.start(job)


def _turns(free: list[int]) -> list[int]:
    """A host's index for each free slot, in turn, so that a few runs spread over all hosts."""
    return [index for turn in range(max(free)) for index, n in enumerate(free) if turn < n]


class _Host:
    """This host's workers, each with a thread that waits on it."""

    def __init__(self, slots: list[Slot]):
        self._workers = [WorkerProcess(slot) for slot in slots]
        self._threads = concurrent.futures.ThreadPoolExecutor(len(slots))
        self._busy: dict[concurrent.futures.Future[Outcome], WorkerProcess] = {}

    @property
    def running(self) -> int:
        return len(self._busy)

    @property
    def free(self) -> int:
        return len(self._workers) - self.running

    def start(self, job: Job) -> None:
        worker = next(each for each in self._workers if each not in self._busy.values())
        worker.send(job)
        self._busy[self._threads.submit(worker.receive, job)] = worker

    def collect(self) -> list[Outcome]:
        """The runs that have ended, as soon as one has or it is time to meet."""
        done, _ = concurrent.futures.wait(self._busy, _MEETING_SECONDS, "FIRST_COMPLETED")
        for future in done:
            del self._busy[future]
        return [future.result() for future in done]

    def stop(self) -> None:
        for worker in self._workers:
            worker.stop()

    def close(self) -> None:
        self.stop()
        self._threads.shutdown()
        for worker in self._workers:
            worker.close()


def _require_same_jobs(jobs: Sequence[Job]) -> None:
    first, *others = hosts.gather(msgspec.to_builtins(jobs))
    if any(other != first for other in others):
        raise NumeracyError("the hosts were given different runs: give each the same command")


def _report(outcome: Outcome) -> None:
    if outcome.error:
        _announce("%s failed: %s", outcome.name, outcome.error)
    else:
        _announce("%s %s.", outcome.name, "is done" if outcome.is_done else "stopped")


def _announce(message: str, *values: object) -> None:
    if hosts.is_leader():
        _log.info(message, *values)
