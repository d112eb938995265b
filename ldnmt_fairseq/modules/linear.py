"""Mixed-precision layers: parameters stay in fp32 and are cast to the type of the input."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ldnmt_fairseq.compat.private_apis import TensorFunction
from ldnmt_fairseq.modules.parameters import MATRIX_PARAM_GROUP
from ldnmt_fairseq.ops.linear import build_inference_linear


class Linear(nn.Linear):
    """One or more projections of the same input, computed in a single matrix product.

    Args:
        input_dim: The size of the input.
        output_dim: The size of each projection's output.
        projection_count: The number of projections, whose outputs are concatenated.
        gain: The gain of each projection's Xavier initialization.
    """

    def __init__(
        self, input_dim: int, output_dim: int, projection_count: int = 1, gain: float = 1.0
    ) -> None:
        super().__init__(input_dim, output_dim * projection_count)
        for projection_weight in self.weight.data.chunk(projection_count):
            nn.init.xavier_uniform_(projection_weight, gain)
        nn.init.zeros_(self.bias)
        self.weight.param_group = MATRIX_PARAM_GROUP  # type: ignore[attr-defined]
        self._inference_linear: TensorFunction | None = None

    def pack_weights(self, precision: str) -> None:
        """Switch to an inference kernel. The layer can then no longer be trained, moved or cast."""
        self._inference_linear = build_inference_linear(self.weight, self.bias, precision)

    def forward(self, x: Tensor) -> Tensor:
        if self._inference_linear is not None:
            return self._inference_linear(x)
        return F.linear(x, self.weight.to(x.dtype), self.bias.to(x.dtype))


class LayerNorm(nn.LayerNorm):
    def forward(self, x: Tensor) -> Tensor:
        weight: Tensor = self.weight
        bias: Tensor = self.bias
        if weight.dtype != x.dtype:  # even a no-op cast releases the GIL to another thread
            weight, bias = weight.to(x.dtype), bias.to(x.dtype)
        return torch.layer_norm(x, self.normalized_shape, weight, bias, self.eps)
