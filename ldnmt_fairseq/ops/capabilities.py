"""Device dispatch and cached hardware detection.

Call these functions through the module, so that replacing one takes effect everywhere.
"""

import platform
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import torch
from torch import Tensor

from ldnmt_fairseq.compat import private_apis
from ldnmt_fairseq.compat.private_apis import TensorFunction


class Int8Backend(NamedTuple):
    """An exact 8-bit matrix multiplication for one instruction set."""

    max_weight: int
    """The largest magnitude of a quantized weight."""
    zero_point: int
    """The byte that represents an input of 0."""
    build_matmul: Callable[[Tensor], TensorFunction]
    """Maps int8 `[output_dim, input_dim]` weights to a function of `[rows, input_dim]` bytes."""


VNNI_BACKEND = Int8Backend(127, 0, private_apis.build_signed_int8_matmul)
# AVX2 sums pairs of products in 16 bits, which hold at most 2 * 255 * 64.
AVX2_BACKEND = Int8Backend(
    64, 128, partial(private_apis.build_unsigned_int8_matmul, zero_point=128)
)


def uses_cpu_kernels(tensor: Tensor) -> bool:
    """Return whether operations on `tensor` take the CPU implementation or the portable one."""
    return tensor.is_cpu


@cache
def supports_bf16(device: torch.device) -> bool:
    """Return whether `device` has native bf16 matrix multiplication."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    return private_apis.cpu_supports_bf16()


@cache
def supports_packed_linear(dtype: torch.dtype) -> bool:
    """Return whether oneDNN can prepack a linear layer's weight of `dtype` on this CPU."""
    if platform.machine() not in ("x86_64", "AMD64") or not torch.backends.mkldnn.is_available():
        return False
    return dtype == torch.float32 or (dtype == torch.bfloat16 and private_apis.cpu_supports_bf16())


@cache
def detect_int8_backend() -> Int8Backend | None:
    """Return the fastest int8 backend of this CPU, or None if it has none."""
    if not (torch.backends.mkldnn.is_available() and private_apis.cpu_supports_avx2()):
        return None
    return VNNI_BACKEND if private_apis.cpu_supports_vnni() else AVX2_BACKEND
