"""Accelerators that XLA can build a step for without having one."""

from typing import Any

from jax.experimental import topologies

from numeracy_jax.errors import NumeracyError, reason

_H100 = """
gpu_device_info {
  threads_per_block_limit: 1024 threads_per_warp: 32 threads_per_core_limit: 2048
  shared_memory_per_block: 49152 shared_memory_per_block_optin: 232448
  shared_memory_per_core: 233472 core_count: 132 fpus_per_core: 128 clock_rate_ghz: 1.98
  block_dim_limit_x: 2147483647 block_dim_limit_y: 65535 block_dim_limit_z: 65535
  memory_bandwidth: 3352320000000 l2_cache_size: 52428800 device_memory_size: 84978434048
  registers_per_core_limit: 65536 registers_per_block_limit: 65536
  cuda_compute_capability { major: 9 }
}
platform_name: "CUDA"
dnn_version_info { major: 9 minor: 8 }
device_description_str: "NVIDIA H100 80GB HBM3"
"""


def h100() -> Any:
    """A device that can be compiled for, but runs nothing."""
    try:
        topology = topologies.get_topology_desc(
            "h100", "cuda", target_config=_H100, topology="1x1x1"
        )
    except (RuntimeError, NotImplementedError) as error:
        advice = "compiling for an H100 needs JAX's CUDA plug-in: pip install 'jax[cuda12]'"
        raise NumeracyError(f"{advice} ({reason(error)})") from error
    return topology.devices[0]
