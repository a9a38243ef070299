"""Sets the process up for speed, and describes what it runs on."""

import ctypes
import functools
import importlib.metadata
import os
import pathlib
import platform
from typing import Any

import jax

from numeracy_jax.errors import NumeracyError

_LIBRARIES = ("numeracy_jax", "jax", "flax", "optax", "orbax-checkpoint", "transformers")
_NOTABLE_GROWTH = 64 << 20  # bytes


def cache_compilations() -> None:
    """Keeps compiled programs between runs, unless the user has chosen a place for them."""
    if jax.config.values["jax_compilation_cache_dir"] is None:
        root = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        # Code compiled for one processor may not run on another that shares this home folder.
        folder = os.path.join(root, "numeracy_jax", "xla", _processor().replace("/", " "))
        jax.config.update("jax_compilation_cache_dir", folder)
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.05)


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
    """Resolves "auto": bfloat16 wherever the hardware multiplies it natively."""
    if precision in ("bfloat16", "float32"):
        return precision
    if precision != "auto":
        raise NumeracyError(f"unknown precision {precision!r}: choose auto, bfloat16 or float32")
    device = jax.local_devices()[0]
    if device.platform == "cpu":
        is_native = "bf16" in _cpu_info().get("flags", _cpu_info().get("Features", ""))
    else:
        is_native = float(getattr(device, "compute_capability", None) or 8) >= 8
    return "bfloat16" if is_native else "float32"


def describe_hardware() -> dict[str, Any]:
    device = jax.local_devices()[0]
    return {
        "platform": device.platform,
        "device": _processor() if device.platform == "cpu" else device.device_kind,
        "devices": jax.device_count(),
        "hosts": jax.process_count(),
        "cores": len(os.sched_getaffinity(0))
        if hasattr(os, "sched_getaffinity")
        else os.cpu_count(),
    }


def describe_versions() -> dict[str, str]:
    versions = {name: importlib.metadata.version(name) for name in _LIBRARIES}
    return {"python": platform.python_version(), **versions}


def _processor() -> str:
    info = _cpu_info()
    name = info.get("model name", platform.processor() or platform.machine())
    return (
        f"{name} (family {info['cpu family']}, model {info['model']})" if "model" in info else name
    )


@functools.cache
def _cpu_info() -> dict[str, str]:
    file = pathlib.Path("/proc/cpuinfo")
    first = file.read_text().partition("\n\n")[0] if file.exists() else ""
    return {k.strip(): v.strip() for k, _, v in (line.partition(":") for line in first.split("\n"))}
