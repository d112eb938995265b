"""Shared by the CPU kernels: a vectorizable exponential, and bf16, which Numba lacks."""

import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
import torch
from numba.extending import overload
from torch import Tensor

from ldnmt_fairseq.utils.array_types import Array
from ldnmt_fairseq.utils.jit import compile_kernel

# Smaller exponents give negligible weights, and eventually slow subnormal numbers.
_MIN_EXPONENT = np.float32(-40)
_LOG2_E = np.float32(1 / math.log(2))
# The Taylor series of 2 ** x, highest degree first.
_EXP2_COEFFICIENTS = tuple(
    np.float32(math.log(2) ** degree / math.factorial(degree)) for degree in range(6, -1, -1)
)


def view_as_array(tensor: Tensor) -> Array:
    """Return an array that shares the memory of `tensor`. bf16 is exposed as uint16 bits."""
    view = tensor.view(torch.uint16) if tensor.dtype == torch.bfloat16 else tensor
    return view.numpy(force=view.requires_grad)


def to_float32(element: Any) -> Any:
    """Convert an element of `view_as_array` to fp32. Only a compiled kernel can call this."""


@overload(to_float32, strict=False)
def _overload_to_float32(element: Any) -> Callable[..., Any]:
    if element == numba.uint16:  # bf16 is the upper half of the bits of fp32
        return lambda element: np.uint32(np.uint32(element) << 16).view(np.float32)
    return lambda element: element


@compile_kernel
def approximate_exp(x: np.float32) -> np.float32:
    """Return `exp(x)` to six digits, for `x <= 0`. Unlike `np.exp`, it vectorizes in a loop."""
    exponent = min(max(x, _MIN_EXPONENT), np.float32(0)) * _LOG2_E
    integer_part = np.rint(exponent)
    result = np.float32(0)
    for coefficient in _EXP2_COEFFICIENTS:
        result = result * (exponent - integer_part) + coefficient
    return result * np.int32((np.int32(integer_part) + 127) << 23).view(np.float32)
