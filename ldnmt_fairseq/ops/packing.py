"""Support for packed batches, which omit padding positions."""

from typing import Any

import torch
from torch import Tensor

from ldnmt_fairseq.ops import capabilities

_MIN_PACKED_POSITION_COUNT = 512


def should_pack_batch(token_mask: Tensor) -> bool:
    """Return whether packing speeds up a batch with this `[batch, length]` non-padding mask.

    At these sizes a GPU is bound by kernel launches, and counting tokens needs a host sync.
    """
    is_large = token_mask.numel() >= _MIN_PACKED_POSITION_COUNT
    return is_large and capabilities.uses_cpu_kernels(token_mask)


def gather_rows(x: Tensor, indices: Tensor, inverse_indices: Tensor) -> Tensor:
    """Return `x[indices]`, whose backward pass is `gradient[inverse_indices]`, not a slow scatter.

    The gradient is exact if every row that `indices` repeats or omits has a gradient of zero.
    """
    return _GatherRows.apply(x, indices, inverse_indices)


class _GatherRows(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, indices: Tensor, inverse_indices: Tensor) -> Tensor:
        ctx.save_for_backward(inverse_indices)
        return x.index_select(0, indices)

    @staticmethod
    def backward(ctx: Any, output_grad: Tensor) -> tuple[Tensor, None, None]:
        return output_grad.index_select(0, *ctx.saved_tensors), None, None
