"""Multi-head self-attention and cross-attention."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ldnmt_fairseq.modules.batch_layout import BatchLayout
from ldnmt_fairseq.modules.dropout import Dropout
from ldnmt_fairseq.modules.encoder_output import EncoderOutput
from ldnmt_fairseq.modules.kv_cache import CrossAttentionCache, KeyValueCache
from ldnmt_fairseq.modules.linear import Linear
from ldnmt_fairseq.ops.attention import (
    compute_attention,
    compute_attention_weights,
    compute_step_attention,
)

PROJECTION_GAIN = 2**-0.5
"""fairseq's Xavier gain for query, key and value projections."""


class HeadGates(nn.Module):
    """Query-dependent sigmoid gates on the heads' outputs (Qiu et al. 2025), initially 1."""

    def __init__(self, model_dim: int, head_count: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(head_count, model_dim))
        self.bias = nn.Parameter(torch.zeros(head_count))

    def forward(self, x: Tensor, context: Tensor) -> Tensor:
        """Scale each head of `context` by a function of `x`. Both are `[rows, model_dim]`."""
        gates = 2 * F.linear(x, self.weight.to(x.dtype), self.bias.to(x.dtype)).sigmoid()
        return (context.view(*gates.shape, -1) * gates[..., None]).flatten(1)


class Attention(nn.Module):
    """The attention computation between a subclass's input and output projections."""

    def __init__(self, head_count: int, dropout: float) -> None:
        super().__init__()
        self.head_count = head_count
        self.dropout = Dropout(dropout)

    def _compute_context(
        self, queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor, layout: BatchLayout
    ) -> Tensor:
        context = compute_attention(queries, keys, values, bias, self.dropout.active_probability)
        return layout.merge_heads(context.to(queries.dtype))

    def _attend_to_cache(
        self, queries: Tensor, layout: BatchLayout, cache: CrossAttentionCache, bias: Tensor
    ) -> Tensor:
        """Map `[rows, model_dim]` queries to context vectors of the same shape."""
        if cache.step_entries is not None:
            queries = queries.view(layout.batch_size, layout.length, self.head_count, -1)
            return compute_step_attention(queries, cache.step_entries, None, bias).flatten(1)
        keys, values = cache.keys_values
        queries = self._split_queries(queries, layout)
        return self._compute_context(queries, keys, values, bias, layout)

    def _split_queries(self, queries: Tensor, layout: BatchLayout) -> Tensor:
        return layout.split_heads(queries, 1, self.head_count).squeeze(0)


class SelfAttention(Attention):
    def __init__(
        self, model_dim: int, head_count: int, dropout: float, gates: HeadGates | None = None
    ) -> None:
        super().__init__(head_count, dropout)
        self.output = Linear(model_dim, model_dim)
        self.query_key_value = Linear(
            model_dim, model_dim, projection_count=3, gain=PROJECTION_GAIN
        )
        self.gates = gates

    def forward(
        self,
        x: Tensor,
        layout: BatchLayout,
        bias: Tensor | None,
        kv_cache: KeyValueCache | None = None,
    ) -> Tensor:
        """Attend within each sentence of `x`, shape `[rows, model_dim]`.

        Args:
            x: The queries, keys and values before projection.
            layout: The layout of `x`.
            bias: Added to the scores, masks included. Broadcasts to
                `[batch, heads, query_length, key_length]`. Optional only with `kv_cache`.
            kv_cache: In incremental decoding, the previous steps. This step is appended to it.
        """
        projections = self.query_key_value(x)
        if kv_cache is None:
            assert bias is not None
            queries, keys, values = layout.split_heads(projections, 3, self.head_count)
            context = self._compute_context(queries, keys, values, bias, layout)
        else:
            projections = projections.view(len(x), 3, self.head_count, -1)
            kv_cache.append_step(projections[:, 1:])
            cache_indices = kv_cache.index_table.cache_indices
            queries = projections[:, 0].unflatten(0, cache_indices.shape[:2])
            context = compute_step_attention(queries, kv_cache.entries[None], cache_indices, bias)
            context = context.flatten(1)
        return self.output(context if self.gates is None else self.gates(x, context))


class CrossAttention(Attention):
    def __init__(
        self,
        model_dim: int,
        encoder_dim: int,
        head_count: int,
        dropout: float,
        gates: HeadGates | None = None,
    ) -> None:
        super().__init__(head_count, dropout)
        self.output = Linear(model_dim, model_dim)
        self.query = Linear(model_dim, model_dim, gain=PROJECTION_GAIN)
        self.key_value = Linear(encoder_dim, model_dim, projection_count=2, gain=PROJECTION_GAIN)
        self.gates = gates

    def build_attention_cache(self, encoder_output: EncoderOutput) -> CrossAttentionCache:
        """Project `encoder_output` to this layer's keys and values."""
        projections = self.key_value(encoder_output.hidden_states)
        keys_values = encoder_output.layout.split_heads(projections, 2, self.head_count)
        return CrossAttentionCache(
            keys_values, encoder_output.padding_bias, encoder_output.token_ids
        )

    def forward(
        self,
        x: Tensor,
        layout: BatchLayout,
        cache: CrossAttentionCache,
        bias: Tensor | None = None,
        need_weights: bool = False,
    ) -> tuple[Tensor, Tensor | None]:
        """Attend from `x`, shape `[rows, model_dim]`, to an encoder output.

        Args:
            x: The queries before projection.
            layout: The layout of `x`.
            cache: A result of `build_attention_cache`.
            bias: Added to the scores, shape `[batch, heads, query_length, source_length]`.
            need_weights: Whether to also return the attention weights.

        Returns:
            The output, in the shape of `x`, and the weights or None, in the shape of `bias`.
        """
        queries = self.query(x)
        bias = cache.padding_bias if bias is None else cache.padding_bias + bias
        weights = None
        if need_weights:
            keys = cache.keys_values[0]
            weights = compute_attention_weights(self._split_queries(queries, layout), keys, bias)
        context = self._attend_to_cache(queries, layout, cache, bias)
        return self.output(context if self.gates is None else self.gates(x, context)), weights
