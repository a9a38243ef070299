"""Sets the process up for speed, and describes what it runs on."""

import ctypes
import functools
import importlib.metadata
import platform
from typing import Any

import jax

from numeracy_jax.training import processor
from numeracy_jax.training.hardware import local_hardware

_LIBRARIES = ("numeracy_jax", "jax", "flax", "optax", "orbax-checkpoint", "transformers")
_NOTABLE_GROWTH = 64 << 20  # bytes


def keep_freed_memory() -> None:
    """Stops glibc from returning a step's buffers to the kernel, only to fault them in again.

    That costs a third of a CPU step. It affects the whole process, so only commands call it.
    """
    if libc := _glibc():
        trim_threshold, mmap_max, arena_max = -1, -4, -8  # from malloc.h
        for option, value in ((trim_threshold, -1), (mmap_max, 0), (arena_max, 1)):
            libc.mallopt(option, value)


class Heap:
    """glibc often can't fit an aligned buffer into the hole that its twin left.

    So a run's first steps each take fresh memory, and strand several times what one step needs.
    """

    def __init__(self) -> None:
        self._end = 0  # when it was last trimmed

    def release_stranded_memory(self) -> None:
        """Returns the holes to the kernel, if the heap has grown since the last time."""
        if (libc := _glibc()) and (end := libc.sbrk(0) // _NOTABLE_GROWTH) != self._end:
            self._end = end
            libc.malloc_trim(0)


@functools.cache
def _glibc() -> ctypes.CDLL | None:
    if platform.libc_ver()[0] != "glibc":
        return None
    libc = ctypes.CDLL(None)
    libc.sbrk.argtypes, libc.sbrk.restype = [ctypes.c_ssize_t], ctypes.c_void_p
    return libc


def compute_dtype(precision: str) -> str:
    return local_hardware().dtype(precision)


def describe_hardware() -> dict[str, Any]:
    device = jax.local_devices()[0]
    return {
        "platform": device.platform,
        "device": processor.name() if device.platform == "cpu" else device.device_kind,
        "devices": jax.device_count(),
        "hosts": jax.process_count(),
        "cores": processor.core_count(),
    }


def describe_versions() -> dict[str, str]:
    versions = {name: importlib.metadata.version(name) for name in _LIBRARIES}
    return {"python": platform.python_version(), **versions}
