"""The position-wise feed-forward network."""

import torch.nn.functional as F
from torch import Tensor, nn

from ldnmt_fairseq.modules.dropout import Dropout
from ldnmt_fairseq.modules.linear import Linear


class FeedForward(nn.Module):
    """Two projections with ReLU or, if `gated`, SwiGLU (Shazeer 2020)."""

    def __init__(self, model_dim: int, ffn_dim: int, dropout: float, *, gated: bool) -> None:
        super().__init__()
        self.model_dim = model_dim
        self.gated = gated
        self.inner = Linear(model_dim, ffn_dim, projection_count=1 + gated)
        self.dropout = Dropout(dropout)
        self.output = Linear(ffn_dim, model_dim)

    def forward(self, x: Tensor) -> Tensor:
        x = self.inner(x)
        if self.gated:
            gate, x = x.chunk(2, -1)
            return self.output(self.dropout(F.silu(gate) * x))
        return self.output(self.dropout(x.relu_()))
