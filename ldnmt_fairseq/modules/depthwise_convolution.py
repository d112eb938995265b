"""Local context for the encoder, which would otherwise take one attention head per direction."""

import torch
from torch import Tensor, nn

from ldnmt_fairseq.modules.parameters import SCORE_PARAMETER_SCALE

_INITIAL_STD = 0.2


class DepthwiseConvolution(nn.Module):
    """One depthwise convolution per encoder layer, with kernel size 3 and a center weight of 1."""

    def __init__(self, layer_count: int, model_dim: int) -> None:
        super().__init__()
        kernels = torch.randn(layer_count, 2, model_dim) * _INITIAL_STD
        self.shares = nn.Parameter(kernels / SCORE_PARAMETER_SCALE)

    def forward(self, x: Tensor, continuation_mask: Tensor, layer_index: int) -> Tensor:
        """Convolve each sentence of `x`, shape `[rows, model_dim]`.

        `continuation_mask` is `[rows, 1]`: 1 for a token in the same sentence as the previous row.
        """
        left_weight, right_weight = (SCORE_PARAMETER_SCALE * self.shares[layer_index]).to(x.dtype)
        previous_rows = x.roll(1, 0) * continuation_mask
        next_rows = (x * continuation_mask).roll(-1, 0)
        return x.addcmul(left_weight, previous_rows).addcmul(right_weight, next_rows)
