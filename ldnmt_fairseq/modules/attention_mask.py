"""Attention masks in additive form: biases that are added to the attention scores."""

import torch
from torch import Tensor

from ldnmt_fairseq.data.vocabulary import PAD
from ldnmt_fairseq.modules.batch_layout import BatchLayout

# Finite even in fp16, so that a sentence that is all padding produces no NaN.
_MASKED_SCORE = -3e4


def convert_mask_to_bias(attention_mask: Tensor, dtype: torch.dtype) -> Tensor:
    """Return 0 where `attention_mask` is True, and a large negative score elsewhere."""
    return torch.where(attention_mask, 0.0, _MASKED_SCORE).to(dtype)


def build_padding_bias(token_ids: Tensor, layout: BatchLayout, dtype: torch.dtype) -> Tensor:
    """Mask the padding of `[batch, length]` tokens: `[batch, 1, 1, length]` in `layout`'s sizes."""
    return convert_mask_to_bias(layout.pad_batch(token_ids != PAD, False), dtype)[:, None, None]


def build_causal_bias(length: int, dtype: torch.dtype, device: torch.device) -> Tensor:
    """Mask the positions after each query. The result has shape `[length, length]`."""
    causal_mask = torch.ones(length, length, dtype=torch.bool, device=device).tril()
    return convert_mask_to_bias(causal_mask, dtype)
