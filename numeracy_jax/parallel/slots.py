"""Divides a host's chips or cores among runs, each of which is a process of its own."""

import dataclasses
import glob
import importlib.util
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from typing import TypeVar

import jax
import numpy as np

from numeracy_jax.errors import NumeracyError

Device = TypeVar("Device")

_TPU_BOUNDS = {1: "1,1,1", 2: "1,2,1", 4: "2,2,1", 8: "2,4,1"}  # how so many chips lie on a host
_FIRST_TPU_PORT = 8476
_BYTES_PER_CPU_RUN = 4 << 30


@dataclasses.dataclass(frozen=True)
class Slot:
    """What confines a new process to its share."""

    environment: dict[str, str] = dataclasses.field(default_factory=dict)
    cores: tuple[int, ...] = ()  # none for any


def leave_accelerators_to_runs() -> None:
    """Keeps this process on the CPU. A process that has started on a chip holds it for good."""
    jax.config.update("jax_platforms", "cpu")


def find_slots(devices_per_run: int, runs: int) -> list[Slot]:
    """This host's slots. On a CPU a device is a core, and cores that are left over are shared out.

    Args:
        runs: how many runs this host can expect, so that few of them still fill a CPU.
    """
    may_accelerate = os.environ.get("JAX_PLATFORMS") != "cpu"
    if may_accelerate and (chips := _count_tpu_chips()):
        return [_tpu_slot(group) for group in _groups(range(chips), devices_per_run, "TPU chips")]
    if may_accelerate and (gpus := _visible_gpus()):
        groups = _groups(gpus, devices_per_run, "GPUs")
        return [Slot({"CUDA_VISIBLE_DEVICES": ",".join(group)}) for group in groups]
    if jax.local_device_count() > 1:
        simulated = _groups(jax.local_devices(), devices_per_run, "devices")
        return [_simulated_slot(len(group)) for group in simulated]
    return _cpu_slots(devices_per_run, runs)


def _groups(devices: Sequence[Device], size: int, kind: str) -> list[Sequence[Device]]:
    if size > len(devices):
        raise NumeracyError(
            f"--devices_per_run={size}, but this host has {len(devices)} {kind}."
            " For one run on several hosts, use `numeracy train`"
        )
    return [devices[start : start + size] for start in range(0, len(devices) - size + 1, size)]


def _count_tpu_chips() -> int:
    """By their device files, since asking JAX would start the whole pod."""
    if not importlib.util.find_spec("libtpu"):
        return 0
    return len(glob.glob("/dev/accel[0-9]*") or glob.glob("/dev/vfio/[0-9]*"))


def _tpu_slot(chips: Sequence[int]) -> Slot:
    """Tells libtpu that these chips are a whole slice, with one process on one host."""
    if len(chips) not in _TPU_BOUNDS:
        raise NumeracyError(f"--devices_per_run={len(chips)}: TPU chips go in 1, 2, 4 or 8")
    bounds, port = _TPU_BOUNDS[len(chips)], _FIRST_TPU_PORT + chips[0]
    return Slot(
        {
            "TPU_VISIBLE_CHIPS": ",".join(map(str, chips)),
            "TPU_CHIPS_PER_PROCESS_BOUNDS": bounds,
            "TPU_PROCESS_BOUNDS": "1,1,1",
            "TPU_CHIPS_PER_HOST_BOUNDS": bounds,  # the older names, which a pod's host may have set
            "TPU_HOST_BOUNDS": "1,1,1",
            "TPU_PROCESS_ADDRESSES": f"localhost:{port}",
            "TPU_PROCESS_PORT": str(port),
            "CLOUD_TPU_TASK_ID": "0",
            "ALLOW_MULTIPLE_LIBTPU_LOAD": "1",
        }
    )


def _visible_gpus() -> list[str]:
    """As CUDA_VISIBLE_DEVICES names them. Another process counts them, and then lets them go."""
    if not importlib.util.find_spec("jax_plugins"):
        return []
    script = "import jax; print(sum(device.platform == 'gpu' for device in jax.local_devices()))"
    probe = subprocess.run(
        [sys.executable, "-P", "-c", script],
        env=os.environ | {"XLA_PYTHON_CLIENT_PREALLOCATE": "false"},
        capture_output=True,
        text=True,
    )
    if probe.returncode:
        cause = probe.stderr.strip().rpartition("\n")[2]
        raise NumeracyError(f"JAX can't start on this host's devices: {cause}")
    count = int(probe.stdout.split()[-1])
    chosen = os.environ.get("CUDA_VISIBLE_DEVICES")
    return chosen.split(",")[:count] if chosen else [str(gpu) for gpu in range(count)]


def _simulated_slot(devices: int) -> Slot:
    flags = os.environ.get("XLA_FLAGS", "")
    flags = re.sub(r"--xla_force_host_platform_device_count=\d+", "", flags).strip()
    return Slot({"XLA_FLAGS": flags, "JAX_NUM_CPU_DEVICES": str(devices)})


def _cpu_slots(cores_per_run: int, runs: int) -> list[Slot]:
    can_pin = hasattr(os, "sched_getaffinity")
    cores = sorted(os.sched_getaffinity(0)) if can_pin else list(range(os.cpu_count() or 1))
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    room = len(_groups(cores, cores_per_run, "cores"))
    count = max(1, min(room, runs, memory // _BYTES_PER_CPU_RUN))
    shares = np.array_split(cores, count)
    # The number of threads decides the order of XLA's sums, so a run keeps those it has alone.
    threads = {"PJRT_NPROC": os.environ.get("PJRT_NPROC", os.environ.get("NPROC", str(len(cores))))}
    return [Slot(threads, tuple(share.tolist()) if can_pin else ()) for share in shares]
