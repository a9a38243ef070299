"""Where the tagger's models run: on the CPU, unless their caller wants the accelerators."""

import functools
from typing import Any, NamedTuple

import jax
from jaxlib import xla_client

from numeracy_jax.training.hardware import Hardware, local_hardware, this_cpu


class Placement(NamedTuple):
    hardware: Hardware
    devices: list[Any]


def placement(accelerated: bool) -> Placement:
    return Placement(local_hardware(), jax.local_devices()) if accelerated else _cpu()


@functools.cache
def _cpu() -> Placement:
    # Asking JAX for any device starts all its back ends, and a GPU's takes 75% of its memory.
    client: Any = xla_client.make_cpu_client()
    return Placement(this_cpu(), client.local_devices())
