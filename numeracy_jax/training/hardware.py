"""The devices that a program is built for: this machine's, or an absent accelerator."""

import dataclasses
from typing import Literal

import jax

from numeracy_jax.errors import NumeracyError
from numeracy_jax.models.matmul import Backend
from numeracy_jax.training import processor


@dataclasses.dataclass(frozen=True)
class Hardware:
    platform: Literal["cpu", "gpu", "tpu"]
    has_bfloat16: bool = True  # multiplies it natively
    has_cudnn: bool = False  # with fused attention

    @property
    def backend(self) -> Backend:
        if self.platform == "cpu":
            return "cpu"
        return "cudnn" if self.has_cudnn else "xla"

    def dtype(self, precision: str) -> str:
        """Resolves "auto": bfloat16 wherever it is native."""
        if precision == "auto":
            return "bfloat16" if self.has_bfloat16 else "float32"
        if precision not in ("bfloat16", "float32"):
            raise NumeracyError(
                f"unknown precision {precision!r}: choose auto, bfloat16 or float32"
            )
        return precision


H100 = Hardware("gpu", has_cudnn=True)
TPU = Hardware("tpu")


def this_cpu() -> Hardware:
    """Asks nothing of JAX, which would start every accelerator's back end to answer."""
    return Hardware("cpu", processor.has_bfloat16())


def local_hardware() -> Hardware:
    device = jax.local_devices()[0]
    if device.platform == "cpu":
        return this_cpu()
    if device.platform == "tpu":
        return TPU
    if "cuda" not in device.client.platform_version:  # ROCm, or another maker's plug-in
        return Hardware("gpu")
    is_ampere_or_later = float(device.compute_capability) >= 8
    return Hardware("gpu", has_bfloat16=is_ampere_or_later, has_cudnn=is_ampere_or_later)
