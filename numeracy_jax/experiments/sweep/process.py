"""A worker, as its parent sees it."""

import contextlib
import os
import signal
import subprocess
import sys
from typing import IO, cast

import msgspec

from numeracy_jax.experiments.sweep import worker
from numeracy_jax.experiments.sweep.jobs import Job, Outcome
from numeracy_jax.parallel.slots import Slot


class WorkerProcess:
    """Starts with its first job, and starts afresh after a crash."""

    def __init__(self, slot: Slot):
        self._slot = slot
        self._mark = os.urandom(8).hex()
        self._process: subprocess.Popen[str] | None = None

    def send(self, job: Job) -> None:
        if self._process is None:
            self._process = self._start()
        jobs = cast(IO[str], self._process.stdin)
        with contextlib.suppress(BrokenPipeError):  # `receive` will say how it died
            print(msgspec.json.encode(job).decode(), file=jobs, flush=True)

    def receive(self, job: Job) -> Outcome:
        """Waits for the job to end, and meanwhile shows its messages under its name."""
        process = cast(subprocess.Popen[str], self._process)
        for line in cast(IO[str], process.stdout):
            message, _, answer = line.partition(self._mark)
            if message.strip():
                sys.stderr.write(f"{job.name} | {message.rstrip()}\n")
            if answer:
                outcome = msgspec.json.decode(answer, type=Outcome)
                if outcome.is_crash:  # who knows what state it left the devices in
                    self.close()
                return outcome
        self.close()
        if process.returncode in (worker.STOPPED, -signal.SIGTERM):
            return Outcome(job.name)
        return Outcome(job.name, error=_cause_of_death(process.returncode))

    def stop(self) -> None:
        """Asks it to save and exit, and returns at once."""
        if process := self._process:
            with contextlib.suppress(BrokenPipeError):
                cast(IO[str], process.stdin).close()

    def close(self) -> None:
        """Returns when its devices are free."""
        self.stop()
        if process := self._process:
            with cast(IO[str], process.stdout) as last_words:
                last_words.read()
            process.wait()
            self._process = None

    def _start(self) -> subprocess.Popen[str]:
        variables = {
            "PYTHONPATH": os.pathsep.join(sys.path),  # the very code that this process runs
            "PYTHONIOENCODING": "utf-8",
        }
        return subprocess.Popen(
            [sys.executable, "-P", "-m", worker.__name__, self._mark, *map(str, self._slot.cores)],
            env=os.environ | variables | self._slot.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,  # Ctrl-C is for the parent, which then lets the run save
        )


def _cause_of_death(status: int) -> str:
    if status == -signal.SIGKILL:
        return "its process was killed, perhaps for want of memory: try a higher --devices_per_run"
    if status < 0:
        return f"its process died: {signal.strsignal(-status)}"
    return f"its process exited with status {status}"
