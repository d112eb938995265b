"""Compositional embeddings, through which a rare subword shares parameters with frequent ones."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ldnmt_fairseq.data.vocabulary import PAD

# Without dropping the whole subword's embedding, its constituents would get too little signal.
_WHOLE_SUBWORD_DROPOUT = 0.2


class SubwordCompositionEmbedding(nn.Module):
    """Adds the mean embedding of the two subwords whose concatenation spells a subword.

    Args:
        constituent_ids: Shape `[vocabulary, 2]`, with `PAD` for a subword that has no such split.
    """

    constituent_ids: Tensor

    def __init__(self, constituent_ids: Tensor) -> None:
        super().__init__()
        self.register_buffer("constituent_ids", constituent_ids, persistent=False)

    def forward(self, token_ids: Tensor, embeddings: Tensor, embedding_weight: Tensor) -> Tensor:
        """Extend the `[rows, dim]` `embeddings` of `[rows]` tokens, from `[vocabulary, dim]`."""
        constituent_ids = self.constituent_ids[token_ids]
        if self.training:
            draws = torch.rand(len(token_ids), 1, device=token_ids.device)
            keep_mask = (draws >= _WHOLE_SUBWORD_DROPOUT) | (constituent_ids[:, :1] == PAD)
            embeddings = embeddings * keep_mask
        return embeddings + F.embedding_bag(
            constituent_ids, embedding_weight, mode="mean", padding_idx=PAD
        )
