"""Source embeddings that include the expected embedding of a token's translations."""

import torch.nn.functional as F
from torch import Tensor, nn


class LexicalEmbedding(nn.Module):
    """Adds the probability-weighted target embeddings of a source token's `k` translations.

    Args:
        target_ids: The translations of each source token, shape `[source_vocabulary, k]`.
        probabilities: Their probabilities, in the same shape.
        target_embedding: The decoder's embedding table.
        interpolate: Whether to scale the source embedding by the remaining probability mass,
            as SoftPrototype does.
    """

    target_ids: Tensor
    probabilities: Tensor

    def __init__(
        self,
        target_ids: Tensor,
        probabilities: Tensor,
        target_embedding: nn.Embedding,
        *,
        interpolate: bool,
    ) -> None:
        super().__init__()
        # Not in the state dict: the data directory stores the table, and the decoder registers
        # the embedding. The tuple prevents a second registration.
        self.register_buffer("target_ids", target_ids, persistent=False)
        self.register_buffer("probabilities", probabilities, persistent=False)
        self._target_embedding = (target_embedding,)
        self.interpolate = interpolate

    def forward(self, token_ids: Tensor, embeddings: Tensor) -> Tensor:
        """Extend the `[rows, dim]` `embeddings` of `[rows]` source tokens."""
        (target_embedding,) = self._target_embedding
        probabilities = self.probabilities[token_ids].to(embeddings.dtype)
        expected_embeddings = F.embedding_bag(
            self.target_ids[token_ids],
            target_embedding.weight,
            per_sample_weights=probabilities,
            mode="sum",
        )[:, : embeddings.size(1)]
        if self.interpolate:
            embeddings = embeddings * (1 - probabilities.sum(1, keepdim=True))
        return expected_embeddings + embeddings
