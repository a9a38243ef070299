import importlib.util
import os
import subprocess

import pytest

from numeracy_jax.errors import NumeracyError
from numeracy_jax.parallel import slots


@pytest.fixture
def machine(monkeypatch):
    """Gives the host these packages, device files, GPUs, cores and gigabytes."""

    def build(packages=(), files=(), gpus=0, cores=2, gigabytes=1000):
        monkeypatch.delenv("JAX_PLATFORMS")  # JAX itself has read it already
        for name in ("NPROC", "PJRT_NPROC"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setattr(importlib.util, "find_spec", lambda name: name in packages)
        monkeypatch.setattr(slots.glob, "glob", lambda x: [f for f in files if f[:7] == x[:7]])
        answer = subprocess.CompletedProcess([], 0, f"{gpus}\n")
        monkeypatch.setattr(subprocess, "run", lambda *_, **__: answer)
        monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(cores), raising=False)
        monkeypatch.setattr(os, "sysconf", {"SC_PHYS_PAGES": gigabytes, "SC_PAGE_SIZE": 2**30}.get)

    slots.jax.devices()
    return build


def variable(found, name):
    return [slot.environment[name] for slot in found]


@pytest.mark.parametrize("file", ["/dev/accel", "/dev/vfio/"])
def test_each_run_takes_its_tpu_chips_for_a_whole_slice(machine, file):
    machine(["libtpu"], [f"{file}{chip}" for chip in range(4)])
    found = slots.find_slots(2, runs=9)
    assert variable(found, "TPU_VISIBLE_CHIPS") == ["0,1", "2,3"]
    assert variable(found, "TPU_CHIPS_PER_PROCESS_BOUNDS") == ["1,2,1"] * 2
    assert variable(found, "TPU_PROCESS_BOUNDS") == ["1,1,1"] * 2
    assert len(set(variable(found, "TPU_PROCESS_PORT"))) == 2
    with pytest.raises(NumeracyError, match="go in 1, 2, 4 or 8"):
        slots.find_slots(3, runs=9)
    with pytest.raises(NumeracyError, match="this host has 4 TPU chips"):
        slots.find_slots(8, runs=9)


def test_runs_keep_to_the_gpus_that_the_job_was_given(machine, monkeypatch):
    machine(["jax_plugins"], ["/dev/vfio/7"], gpus=5)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "2,3,5,GPU-af01,7")
    assert variable(slots.find_slots(2, runs=9), "CUDA_VISIBLE_DEVICES") == ["2,3", "5,GPU-af01"]


@pytest.mark.parametrize(
    ("per_run", "runs", "gigabytes", "sizes"),
    [(1, 20, 1000, [1] * 8), (1, 3, 1000, [3, 3, 2]), (3, 20, 1000, [4, 4]), (1, 20, 9, [4, 4])],
    ids=["many runs", "few runs", "large runs", "little memory"],
)
def test_every_core_goes_to_one_run(machine, per_run, runs, gigabytes, sizes):
    machine(["jax_plugins"], cores=8, gigabytes=gigabytes)
    found = slots.find_slots(per_run, runs)
    assert [len(slot.cores) for slot in found] == sizes
    assert [core for slot in found for core in slot.cores] == list(range(8))
    assert set(variable(found, "PJRT_NPROC")) == {"8"}
