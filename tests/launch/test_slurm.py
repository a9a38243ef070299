import os
import signal

import pytest

TRAIN = ["train", "--config=configs/jem.py:paper", "--workdir=runs/jem"]
ALLOCATION = {"SLURM_JOB_ID": "7", "SLURM_JOB_NUM_NODES": "2", "SLURM_GPUS_ON_NODE": "4"}


def sbatch(world, *arguments, **variables):
    return world.wait(world.spawn("slurm.sh", *arguments, **ALLOCATION | variables))


def test_every_node_runs_the_job_on_all_its_gpus(world, awkward_arguments):
    assert sbatch(world, *TRAIN, *awkward_arguments).returncode == 0
    assert world.jobs(0) == world.jobs(1) == [[*TRAIN, *awkward_arguments, "--distributed"]]
    assert world.job_variable("JAX_LOCAL_DEVICE_IDS") == "0,1,2,3"


def test_one_node_is_not_distributed(world):
    assert sbatch(world, *TRAIN, SLURM_JOB_NUM_NODES="1").returncode == 0
    assert world.jobs() == [TRAIN]


@pytest.mark.parametrize(
    ("status", "restarts", "requeued"), [(143, 0, True), (143, 5, False), (1, 0, False)]
)
def test_only_a_saved_job_is_requeued_and_not_for_ever(world, status, restarts, requeued):
    world.plan(f"exit {status}")
    assert sbatch(world, *TRAIN, SLURM_RESTART_COUNT=str(restarts)).returncode == status
    assert world.lines("calls") == ["scontrol requeue 7"] * requeued


def test_a_cancelled_job_may_save_and_is_not_requeued(world):
    world.plan("work; exit 143")
    batch = world.spawn("slurm.sh", *TRAIN, **ALLOCATION | {"SLURM_JOB_NUM_NODES": "1"})
    world.wait_for_job()
    os.killpg(batch.pid, signal.SIGTERM)  # Slurm signals the shell, srun and the tasks
    result = world.wait(batch)
    assert (result.returncode, result.stdout.count("saved")) == (143, 1)
    assert not world.lines("calls")


def test_a_slurm_that_cannot_ignore_signals_still_runs_the_job(world):
    world.stage("old-slurm")
    assert sbatch(world, *TRAIN).returncode == 0


def test_a_command_for_one_host_gets_one_node(world):
    refused = sbatch(world, "predict", "--model=runs/jem")
    assert refused.returncode == 2 and "--nodes=1" in refused.stderr
    assert sbatch(world, "predict", "--model=runs/jem", SLURM_JOB_NUM_NODES="1").returncode == 0
    assert world.jobs() == [["predict", "--model=runs/jem"]]


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"SLURM_JOB_ID": ""}, "usage: sbatch"),
        ({"SLURM_GPUS_ON_NODE": ""}, "no GPUs"),
        ({"SLURM_NTASKS": "8"}, "One task drives"),
    ],
)
def test_a_wrong_allocation_is_refused(world, variables, message):
    result = sbatch(world, *TRAIN, **variables)
    assert result.returncode == 2 and message in result.stderr
    assert not world.jobs()
