"""A dynamically quantized linear layer, twice as fast on the CPU as one in floating point.

Every row of the weight and of the input has a separate scale, and the integer product is exact.
A sentence's result therefore does not depend on the other sentences in its batch.
"""

import numpy as np
import torch
from torch import Tensor

from ldnmt_fairseq.ops.capabilities import Int8Backend
from ldnmt_fairseq.ops.cpu.numerics import view_as_array
from ldnmt_fairseq.utils.array_types import Array
from ldnmt_fairseq.utils.jit import compile_kernel

_MAX_QUANTIZED_INPUT = 127
# A plain loop does this many multiplications within the call overhead of oneDNN.
_MAX_LOOP_MULTIPLICATION_COUNT = 1 << 20
_MAGNITUDE_BITS = 0x7FFF_FFFF


class Int8Linear:
    """Approximates `F.linear` for an fp32 `[output_dim, input_dim]` weight and fp32 inputs."""

    def __init__(self, weight: Tensor, bias: Tensor | None, backend: Int8Backend) -> None:
        quantized, self._scales = _quantize_to_bytes(_to_matrix(weight), backend.max_weight, 0)
        self._weight = quantized.view(np.int8)
        self._matmul = backend.build_matmul(torch.from_numpy(self._weight))
        self._zero_point = backend.zero_point
        self._bias = np.zeros_like(self._scales) if bias is None else view_as_array(bias)

    def __call__(self, x: Tensor) -> Tensor:
        """Map `[..., input_dim]` to `[..., output_dim]`."""
        # Reshaped in NumPy, because every torch call releases the GIL to another thread.
        inputs = _to_matrix(x)
        if len(inputs) * self._weight.size <= _MAX_LOOP_MULTIPLICATION_COUNT:
            products = _compute_small_linear(inputs, self._weight, self._scales, self._bias)
        else:
            quantized, scales = _quantize_to_bytes(inputs, _MAX_QUANTIZED_INPUT, self._zero_point)
            products = self._matmul(torch.from_numpy(quantized)).numpy()
            _dequantize_in_place(products, scales, self._scales, self._bias)
        return torch.from_numpy(products.view(np.float32).reshape(*x.shape[:-1], -1))


def _to_matrix(x: Tensor) -> Array:
    return np.ascontiguousarray(view_as_array(x)).reshape(-1, x.size(-1))


def _quantize_to_bytes(matrix: Array, max_value: int, zero_point: int) -> tuple[Array, Array]:
    quantized = np.empty(matrix.shape, np.uint8)
    return quantized, _quantize_rows(matrix, max_value, zero_point, quantized)


@compile_kernel
def _compute_small_linear(inputs: Array, weight: Array, weight_scales: Array, bias: Array) -> Array:
    quantized = np.empty(inputs.shape, np.int16)
    input_scales = _quantize_rows(inputs, _MAX_QUANTIZED_INPUT, 0, quantized)
    products = np.empty((len(inputs), len(weight)), np.int32)
    for column in range(len(weight)):
        for row in range(len(inputs)):
            total = np.int32(0)
            for i in range(inputs.shape[1]):
                total = np.int32(total + quantized[row, i] * weight[column, i])
            products[row, column] = total
    _dequantize_in_place(products, input_scales, weight_scales, bias)
    return products


@compile_kernel
def _quantize_rows(matrix: Array, max_value: int, zero_point: int, quantized: Array) -> Array:
    """Fill `quantized`, which has the shape of `matrix`, and return the `[rows]` scales."""
    scales = np.empty(len(matrix), np.float32)
    for row in range(len(matrix)):
        # Magnitudes are ordered like their bit patterns, and only an integer maximum vectorizes.
        max_bits = np.int32(0)
        for i in range(matrix.shape[1]):
            bits = np.float32(matrix[row, i]).view(np.int32)
            max_bits = max(max_bits, np.int32(bits & _MAGNITUDE_BITS))
        max_magnitude = max(np.int32(max_bits).view(np.float32), np.float32(1e-20))
        scales[row] = max_magnitude / np.float32(max_value)
        factor = np.float32(max_value) / max_magnitude
        for i in range(matrix.shape[1]):
            quantized[row, i] = np.int32(np.rint(matrix[row, i] * factor)) + np.int32(zero_point)
    return scales


@compile_kernel
def _dequantize_in_place(
    products: Array, input_scales: Array, weight_scales: Array, bias: Array
) -> None:
    """Overwrite each element of `products` with the bit pattern of its fp32 result."""
    for row in range(len(products)):
        input_scale = input_scales[row]
        for i in range(products.shape[1]):
            result = np.float32(products[row, i]) * input_scale * weight_scales[i] + bias[i]
            products[row, i] = np.float32(result).view(products.dtype)
