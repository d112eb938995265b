"""Transformer encoder and decoder layers, with pre-norm or post-norm residual connections."""

from collections.abc import Iterable
from typing import NamedTuple

from torch import Tensor, nn

from ldnmt_fairseq.modules.attention import CrossAttention, SelfAttention
from ldnmt_fairseq.modules.batch_layout import BatchLayout
from ldnmt_fairseq.modules.dropout import Dropout
from ldnmt_fairseq.modules.feed_forward import FeedForward
from ldnmt_fairseq.modules.fusion import Fusion
from ldnmt_fairseq.modules.kv_cache import CrossAttentionCache, KeyValueCache
from ldnmt_fairseq.modules.linear import LayerNorm


class LayerStack(nn.Module):
    """A sequence of layers and the normalization that follows the last one."""

    def __init__(self, layers: Iterable[nn.Module], norm: nn.Module) -> None:
        super().__init__()
        self.layers = nn.ModuleList(layers)
        self.norm = norm


class _ResidualLayer(nn.Module):
    def __init__(self, dropout: float, post_norm: bool) -> None:
        super().__init__()
        self.dropout = Dropout(dropout)
        self.post_norm = post_norm

    def _normalize_input(self, x: Tensor, norm: LayerNorm) -> Tensor:
        return x if self.post_norm else norm(x)

    def _add_residual(self, output: Tensor, residual: Tensor, norm: LayerNorm) -> Tensor:
        x = self.dropout(output, residual)
        return norm(x) if self.post_norm else x


class EncoderLayer(_ResidualLayer):
    def __init__(
        self,
        self_attention: SelfAttention,
        feed_forward: FeedForward,
        *,
        dropout: float,
        post_norm: bool,
    ) -> None:
        super().__init__(dropout, post_norm)
        model_dim = feed_forward.model_dim
        self.self_attention, self.self_norm = self_attention, LayerNorm(model_dim)
        self.feed_forward, self.feed_forward_norm = feed_forward, LayerNorm(model_dim)

    def forward(self, x: Tensor, layout: BatchLayout, attention_bias: Tensor) -> Tensor:
        """Transform `x`, shape `[rows, model_dim]`. For `attention_bias`, see `SelfAttention`."""
        queries = self._normalize_input(x, self.self_norm)
        context = self.self_attention(queries, layout, attention_bias)
        x = self._add_residual(context, x, self.self_norm)
        output = self.feed_forward(self._normalize_input(x, self.feed_forward_norm))
        return self._add_residual(output, x, self.feed_forward_norm)


class DecoderLayerOutput(NamedTuple):
    hidden_states: Tensor
    """Shape `[rows, model_dim]`."""
    gate_values: Tensor | None
    """Shape `[rows]`, if a gated fusion was applied."""
    attention_weights: Tensor | None
    """Cross-attention to the source if requested, `[batch, heads, queries, source_length]`."""


class DecoderLayer(_ResidualLayer):
    def __init__(
        self,
        self_attention: SelfAttention,
        cross_attention: CrossAttention,
        feed_forward: FeedForward,
        fusion: Fusion | None,
        *,
        dropout: float,
        post_norm: bool,
    ) -> None:
        super().__init__(dropout, post_norm)
        model_dim = feed_forward.model_dim
        self.self_attention, self.self_norm = self_attention, LayerNorm(model_dim)
        self.cross_attention, self.cross_norm = cross_attention, LayerNorm(model_dim)
        self.feed_forward, self.feed_forward_norm = feed_forward, LayerNorm(model_dim)
        self.fusion = fusion

    def forward(
        self,
        x: Tensor,
        layout: BatchLayout,
        *,
        self_attention_bias: Tensor | None,
        kv_cache: KeyValueCache | None,
        source_cache: CrossAttentionCache,
        source_bias: Tensor | None,
        auxiliary_cache: CrossAttentionCache | None,
        need_weights: bool,
    ) -> DecoderLayerOutput:
        """Transform `x`, shape `[rows, model_dim]`.

        Args:
            x: The previous layer's output.
            layout: The layout of `x`.
            self_attention_bias: Added to the self-attention scores.
            kv_cache: The previous steps in incremental decoding, or None in a teacher-forced pass.
            source_cache: The source's keys and values.
            source_bias: Added to the scores of the attention to the source.
            auxiliary_cache: The auxiliary sequence's keys and values. None skips the fusion.
            need_weights: Whether to return the weights of the attention to the source.
        """
        queries = self._normalize_input(x, self.self_norm)
        context = self.self_attention(queries, layout, self_attention_bias, kv_cache)
        x = self._add_residual(context, x, self.self_norm)

        queries = self._normalize_input(x, self.cross_norm)
        context, attention_weights = self.cross_attention(
            queries, layout, source_cache, source_bias, need_weights
        )
        gate_values = None
        if self.fusion is not None and auxiliary_cache is not None:
            context, gate_values = self.fusion(queries, context, layout, auxiliary_cache)
        x = self._add_residual(context, x, self.cross_norm)

        output = self.feed_forward(self._normalize_input(x, self.feed_forward_norm))
        x = self._add_residual(output, x, self.feed_forward_norm)
        return DecoderLayerOutput(x, gate_values, attention_weights)
