"""What this machine's CPU is."""

import functools
import os
import pathlib
import platform


def name() -> str:
    info = _cpu_info()
    model = info.get("model name", platform.processor() or platform.machine())
    if "model" not in info:
        return model
    return f"{model} (family {info['cpu family']}, model {info['model']})"


def core_count() -> int | None:
    """Those that this process may use, if the system tells."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()


def has_bfloat16() -> bool:
    info = _cpu_info()
    return "bf16" in info.get("flags", info.get("Features", ""))  # x86's word, and Arm's


@functools.cache
def _cpu_info() -> dict[str, str]:
    file = pathlib.Path("/proc/cpuinfo")
    first_core = file.read_text().partition("\n\n")[0] if file.exists() else ""
    entries = (line.partition(":") for line in first_core.split("\n"))
    return {key.strip(): value.strip() for key, _, value in entries}
