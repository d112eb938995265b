"""Linear projections with constant weights, for inference."""

import torch.nn.functional as F
from torch import Tensor

from ldnmt_fairseq.compat.private_apis import TensorFunction, build_onednn_linear
from ldnmt_fairseq.ops import capabilities
from ldnmt_fairseq.ops.precision import INT8_PRECISION, select_compute_dtype


def build_inference_linear(weight: Tensor, bias: Tensor | None, precision: str) -> TensorFunction:
    """Return the fastest equivalent of `F.linear(x, weight, bias)` in `precision`.

    Args:
        weight: Shape `[output_dim, input_dim]`. It must not change afterwards.
        bias: Shape `[output_dim]`.
        precision: A result of `select_inference_precision`.
    """
    if precision == INT8_PRECISION and (backend := capabilities.detect_int8_backend()):
        from ldnmt_fairseq.ops.cpu.int8_linear import Int8Linear

        return Int8Linear(weight, bias, backend)
    dtype = select_compute_dtype(weight, precision)
    weight, bias = weight.detach().to(dtype), None if bias is None else bias.detach().to(dtype)
    if capabilities.uses_cpu_kernels(weight) and capabilities.supports_packed_linear(dtype):
        # Otherwise oneDNN repacks the weight in every call, a quarter of the time in decoding.
        return build_onednn_linear(weight, bias)
    return lambda x: F.linear(x, weight, bias)
