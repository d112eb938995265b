"""Dropout as a module."""

from torch import Tensor, nn

from ldnmt_fairseq.ops.dropout import apply_dropout


class Dropout(nn.Module):
    def __init__(self, probability: float) -> None:
        super().__init__()
        self.probability = probability

    @property
    def active_probability(self) -> float:
        """`probability` in training mode, and 0 in evaluation mode."""
        return self.probability if self.training else 0.0

    def forward(self, x: Tensor, residual: Tensor | None = None) -> Tensor:
        """Return `dropout(x)`, plus `residual` if given."""
        return apply_dropout(x, self.active_probability, residual)

    def extra_repr(self) -> str:
        return f"probability={self.probability}"
