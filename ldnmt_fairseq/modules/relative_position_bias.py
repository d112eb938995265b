"""Relative positions for self-attention, which learns them only slowly from sinusoids."""

import torch
from torch import Tensor, nn

from ldnmt_fairseq.modules.parameters import SCORE_PARAMETER_SCALE

_MAX_DISTANCE = 8


class RelativePositionBias(nn.Module):
    """A learned score per head and clipped distance, initialized to favor nearby positions."""

    def __init__(self, head_count: int) -> None:
        super().__init__()
        distances = torch.arange(-_MAX_DISTANCE, _MAX_DISTANCE + 1)
        heads = torch.arange(head_count)[:, None]
        peak_distances, slopes = heads % 2 * 2 - 1, 4.0 ** -(heads // 2)
        scores = -(distances - peak_distances).abs() * slopes
        self.scores = nn.Parameter(scores / SCORE_PARAMETER_SCALE)

    def forward(self, length: int, query_positions: slice = slice(None)) -> Tensor:
        """Return the `[heads, queries, length]` bias for a sequence of `length` tokens."""
        positions = torch.arange(length, device=self.scores.device)
        distances = positions - positions[query_positions, None]
        distances = distances.clamp(-_MAX_DISTANCE, _MAX_DISTANCE)
        return SCORE_PARAMETER_SCALE * self.scores[:, distances + _MAX_DISTANCE]
