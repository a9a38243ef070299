"""The program that does a slot's runs, one after another, so that it starts JAX only once.

    python -m numeracy_jax.experiments.sweep.worker MARK [CORE ...]

Each line of its input is a job. Each outcome follows MARK in its output, among the runs' own
messages. When its input ends, also by its parent's death, it saves the run at hand and exits.
"""

import logging
import os
import queue
import signal
import sys
import threading
import traceback
from typing import Any, NoReturn

import msgspec

from numeracy_jax.errors import NumeracyError, Preempted, reason
from numeracy_jax.experiments.sweep.jobs import Job, Outcome

STOPPED = 128 + signal.SIGTERM  # as an exit status


def main(mark: str, *cores: str) -> None:
    if cores:  # before JAX is imported, so that its threads keep to them
        os.sched_setaffinity(0, map(int, cores))
    signal.signal(signal.SIGTERM, _exit)  # the training loop has its own, which saves first
    jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[jobs], daemon=True).start()
    _show_only_our_logs()
    while True:
        outcome = _attempt(jobs.get())
        print(mark + msgspec.json.encode(outcome).decode(), flush=True)


def _listen(jobs: queue.SimpleQueue[Job]) -> None:
    # Not sys.stdin, whose lock this thread would hold while Python shuts down.
    with open(0, "rb", buffering=0, closefd=False) as lines:
        for line in lines:
            jobs.put(msgspec.json.decode(line, type=Job))
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def _attempt(job: Job) -> Outcome:
    import jax

    from numeracy_jax.experiments.config_file import load_config
    from numeracy_jax.experiments.run import run
    from numeracy_jax.training import runtime

    runtime.keep_freed_memory()
    try:
        results = run(load_config(job.config, job.overrides), job.workdir)
    except Preempted as stop:
        print(stop, flush=True)
        _exit()
    except NumeracyError as error:
        return Outcome(job.name, error=str(error))
    except Exception as error:  # whatever it is, the other runs are still worth doing
        traceback.print_exc()
        return Outcome(job.name, error=f"{type(error).__name__}: {reason(error)}", is_crash=True)
    finally:
        jax.clear_caches()  # or each run's compiled programs would stay in memory
    return Outcome(job.name, results["validation"], results["test"])


def _exit(*_: Any) -> NoReturn:
    """By an exception, so that the workdir's lock is given back."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.exit(STOPPED)


def _show_only_our_logs() -> None:
    logging.basicConfig(format="%(message)s", level=logging.ERROR)
    logging.getLogger("numeracy_jax").setLevel(logging.INFO)


if __name__ == "__main__":
    main(*sys.argv[1:])
