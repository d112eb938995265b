"""The combination of a decoder layer's attention to the source and to the auxiliary sequence."""

import torch
from torch import Tensor, nn

from ldnmt_fairseq.data.vocabulary import EOS
from ldnmt_fairseq.modules.attention import CrossAttention
from ldnmt_fairseq.modules.batch_layout import BatchLayout
from ldnmt_fairseq.modules.kv_cache import CrossAttentionCache
from ldnmt_fairseq.modules.linear import Linear

FUSIONS = ("sum", "gate")
_INITIAL_GATE_LOGIT = 2.0


class Fusion(nn.Module):
    """Computes `source + auxiliary` or, if `gated`, `gate * source + (1 - gate) * auxiliary`.

    A sentence with an empty auxiliary sequence gets exactly the source context. The output
    projection of `attention` is zero-initialized, which suits a warm start from a baseline.
    """

    def __init__(self, attention: CrossAttention, model_dim: int, *, gated: bool) -> None:
        super().__init__()
        self.attention = attention
        for parameter in attention.output.parameters():
            nn.init.zeros_(parameter)
        self.gate = Linear(2 * model_dim, 1, gain=0.1) if gated else None
        if self.gate is not None:
            nn.init.constant_(self.gate.bias, _INITIAL_GATE_LOGIT)

    def forward(
        self, x: Tensor, source_context: Tensor, layout: BatchLayout, cache: CrossAttentionCache
    ) -> tuple[Tensor, Tensor | None]:
        """Attend from `x` to the auxiliary sequence in `cache`, and fuse with `source_context`.

        Returns:
            The fused context, `[rows, model_dim]` like both inputs, and the detached `[rows]`
            gate values, which are None without a gate.
        """
        auxiliary_context, _ = self.attention(x, layout, cache)
        is_nonempty = cache.token_ids[:, 0] != EOS
        auxiliary_weight = layout.broadcast_to_rows(is_nonempty).to(source_context.dtype)[:, None]
        if self.gate is None:
            return torch.addcmul(source_context, auxiliary_context, auxiliary_weight), None
        gate_logits = self.gate(torch.cat([source_context, auxiliary_context], 1))
        auxiliary_weight = (-gate_logits).sigmoid() * auxiliary_weight
        context = torch.addcmul(
            source_context, auxiliary_context - source_context, auxiliary_weight
        )
        return context, 1 - auxiliary_weight.detach()[:, 0].float()
