"""The Transformer's input: token, source factor and position embeddings."""

import math
from collections.abc import Mapping
from functools import cache

import torch
from torch import Tensor, nn

from ldnmt_fairseq.data.source_tensor import decode_factor_ids
from ldnmt_fairseq.data.vocabulary import PAD
from ldnmt_fairseq.modules.dropout import Dropout
from ldnmt_fairseq.modules.lexical_embedding import LexicalEmbedding
from ldnmt_fairseq.modules.subword_composition import SubwordCompositionEmbedding
from ldnmt_fairseq.ops.precision import select_compute_dtype


def create_embedding_table(
    vocabulary_size: int, embedding_dim: int, model_dim: int, padding_id: int = PAD
) -> nn.Embedding:
    """Create a table with fairseq's initialization for a model of size `model_dim`."""
    table = nn.Embedding(vocabulary_size, embedding_dim, padding_idx=padding_id)
    nn.init.normal_(table.weight, std=model_dim**-0.5)
    nn.init.zeros_(table.weight[padding_id])
    return table


class TransformerEmbedding(nn.Module):
    """Combines the embeddings of a token, its source factors and its position.

    Args:
        token_table: The token embeddings.
        factor_tables: The embeddings of each source factor, in the order of the input's columns.
        concatenate_factors: Whether factor embeddings are concatenated to the token's, or added.
        dropout: The dropout probability of the output.
        word_dropout: The probability of zeroing a whole token embedding in training.
        precision: Selects the type of the output, and thereby of all later activations.
        target_table: The decoder's table, which embeds the ids beyond `token_table`. Sharing one
            embedding for reading and generating a target-language token simplifies copying.
        subword_composition: Applied to the token embeddings.
    """

    def __init__(
        self,
        token_table: nn.Embedding,
        factor_tables: Mapping[str, nn.Embedding],
        *,
        concatenate_factors: bool,
        dropout: float,
        word_dropout: float,
        precision: str,
        target_table: nn.Embedding | None = None,
        subword_composition: SubwordCompositionEmbedding | None = None,
    ) -> None:
        super().__init__()
        self.words = token_table
        # The prefix keeps a factor named `type` or `items` from shadowing a method of the module.
        self.tags = nn.ModuleDict({f"of_{name}": table for name, table in factor_tables.items()})
        self.dropout = Dropout(dropout)
        self.subword_composition = subword_composition
        # The tuple prevents registration, so that the state dict has the table only once.
        self._target_table = (target_table,)
        self.concatenate_factors = concatenate_factors
        self.word_dropout = word_dropout
        self.precision = precision
        factor_dim = sum(table.embedding_dim for table in factor_tables.values())
        self.model_dim = token_table.embedding_dim + factor_dim * concatenate_factors

    def forward(
        self,
        tokens: Tensor,
        positions: Tensor,
        max_length: int,
        lexical_embedding: LexicalEmbedding | None = None,
    ) -> Tensor:
        """Embed one token per row.

        Args:
            tokens: Token ids and encoded factors, shape `[rows, 1 + factors]`.
            positions: Shape `[rows]`, or `[1]` if all rows have the same position.
            max_length: An exclusive upper bound of `positions`.
            lexical_embedding: Applied to the token embeddings.

        Returns:
            Shape `[rows, model_dim]`.
        """
        token_ids = tokens[:, 0]
        x = self._embed_tokens(token_ids)
        if self.subword_composition is not None:
            x = self.subword_composition(token_ids, x, self.words.weight)
        if lexical_embedding is not None:
            x = lexical_embedding(token_ids, x)
        if self.training and self.word_dropout > 0:
            x = x * (torch.rand(len(x), 1, device=x.device) >= self.word_dropout)
        factors = [
            table(decode_factor_ids(tokens[:, column]))
            for column, table in enumerate(self.tags.values(), 1)
        ]
        x = torch.cat([x, *factors], -1) if self.concatenate_factors else sum(factors, x)
        table_length = 1 << max_length.bit_length()
        sinusoids = _build_sinusoidal_table(table_length, self.model_dim, x.device, x.dtype)
        x = torch.add(sinusoids[positions], x, alpha=math.sqrt(self.model_dim))
        return self.dropout(x.to(select_compute_dtype(self.words.weight, self.precision)))

    def _embed_tokens(self, token_ids: Tensor) -> Tensor:
        (target_table,) = self._target_table
        if target_table is None:
            return self.words(token_ids)
        is_source_language = token_ids < self.words.num_embeddings
        target_ids = (token_ids - self.words.num_embeddings).masked_fill_(is_source_language, PAD)
        target_embeddings = target_table(target_ids)[:, : self.words.embedding_dim]
        source_embeddings = self.words(token_ids.where(is_source_language, PAD))
        return torch.where(is_source_language[:, None], source_embeddings, target_embeddings)


@cache
def _build_sinusoidal_table(
    length: int, model_dim: int, device: torch.device, dtype: torch.dtype
) -> Tensor:
    """Return fairseq's `[length, model_dim]` position embeddings, which start at `PAD + 1`."""
    frequency_count = model_dim // 2
    log_step = math.log(1e4) / (frequency_count - 1)
    frequencies = torch.exp(torch.arange(frequency_count, device=device) * -log_step)
    angles = (torch.arange(length, device=device) + PAD + 1)[:, None] * frequencies
    return torch.cat([angles.sin(), angles.cos()], 1).to(dtype)
