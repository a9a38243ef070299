"""Real worker processes, which act out a line of Python in place of training."""

import os

import pytest

from numeracy_jax.experiments.sweep import schedule, worker
from numeracy_jax.experiments.sweep.jobs import Job
from numeracy_jax.parallel.slots import Slot

PROGRAM = """
import os, signal, sys, time
from numeracy_jax.experiments.sweep import worker

def attempt(job):
    exec(job.config)
    if job.config == "'crash'":
        return worker.Outcome(job.name, {"process": os.getpid()}, error="?", is_crash=True)
    return worker.Outcome(job.name, {"process": os.getpid()}, {})

worker._attempt = attempt
worker.main(*sys.argv[1:])
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    (tmp_path / "acting_worker.py").write_text(PROGRAM)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(worker, "__name__", "acting_worker")
    monkeypatch.chdir(tmp_path)

    def side_by_side(slots, *acts):
        monkeypatch.setattr(schedule, "find_slots", lambda *_: slots)
        jobs = [Job(f"job{index}", act, {}, "") for index, act in enumerate(acts)]
        return schedule.run_side_by_side(jobs, 1)

    return side_by_side


def test_a_free_slot_takes_the_next_job_while_a_long_one_goes_on(run):
    long = "while not os.path.exists('last'): time.sleep(0.01)"
    outcomes = run([Slot(), Slot()], long, "pass", "pass", "open('last', 'w')")
    first, *rest = (outcome.validation["process"] for outcome in outcomes)
    assert len(set(rest)) == 1 and first not in rest


def test_a_run_that_dies_does_not_stop_the_others(run):
    outcomes = run([Slot()], "os.kill(os.getpid(), signal.SIGKILL)", "os._exit(3)", "pass")
    assert "for want of memory" in outcomes[0].error and "status 3" in outcomes[1].error
    assert outcomes[2].is_done


def test_the_run_after_a_crash_gets_a_fresh_process(run):
    crashed, after = run([Slot()], "'crash'", "pass")
    assert crashed.validation["process"] != after.validation["process"]


@pytest.mark.parametrize("target", ["os.getppid()", "os.getpid()"], ids=["sweep", "one worker"])
def test_sigterm_stops_every_run_and_starts_no_more(run, tmp_path, target):
    terminate = f"os.kill({target}, signal.SIGTERM); time.sleep(20)"
    outcomes = run([Slot(), Slot()], "time.sleep(20)", terminate, "open('late', 'w')")
    assert all(outcome.is_stopped for outcome in outcomes)
    assert not (tmp_path / "late").exists()


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="cores are pinned on Linux")
def test_a_run_keeps_to_its_slot_and_speaks_under_its_name(run, capsys):
    core = max(os.sched_getaffinity(0))
    act = "print(os.environ['CHIP'], os.sched_getaffinity(0), end='')"
    run([Slot({"CHIP": "7"}, (core,))], act)
    assert f"job0 | 7 {{{core}}}\n" in capsys.readouterr().err
