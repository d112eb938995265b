"""The data types that each value of `--precision` selects on each device."""

import torch
from torch import Tensor

from ldnmt_fairseq.ops import capabilities

PRECISIONS = ("auto", "bf16", "fp32")
INT8_PRECISION = "int8"
"""What `auto` may resolve to for inference: int8 matrix products between fp32 activations."""


def select_compute_dtype(weight: Tensor, precision: str) -> torch.dtype:
    """Return the activation type of the model that `weight` belongs to."""
    if weight.dtype != torch.float32 or torch.is_autocast_enabled():
        return weight.dtype  # --fp16 and --amp take precedence
    if precision == "auto":
        return torch.bfloat16 if capabilities.supports_bf16(weight.device) else torch.float32
    return torch.bfloat16 if precision == "bf16" else torch.float32


def select_inference_precision(weight: Tensor, precision: str) -> str:
    """Resolve `auto` to `INT8_PRECISION` if the device and type of `weight` allow it."""
    supports_int8 = (
        capabilities.uses_cpu_kernels(weight)
        and weight.dtype == torch.float32
        and capabilities.detect_int8_backend() is not None
    )
    return INT8_PRECISION if supports_int8 and precision == "auto" else precision


def select_cache_dtype(activations: Tensor, precision: str) -> torch.dtype:
    """Return the type of cached keys and values. The CPU kernel reads only bf16 and fp32."""
    if not capabilities.uses_cpu_kernels(activations):
        return activations.dtype
    is_reduced = activations.dtype == torch.bfloat16 or precision == INT8_PRECISION
    return torch.bfloat16 if is_reduced else torch.float32


def select_step_bias_dtype(bias: Tensor) -> torch.dtype:
    """Return the type in which `compute_step_attention` reads `bias` without a conversion."""
    return torch.float32 if capabilities.uses_cpu_kernels(bias) else bias.dtype
