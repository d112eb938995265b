"""Dropout with an optional residual connection."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ldnmt_fairseq.ops import capabilities

_BYTE_VALUE_COUNT = 256


def apply_dropout(x: Tensor, probability: float, residual: Tensor | None = None) -> Tensor:
    """Return `dropout(x)`, plus `residual` if given.

    On the CPU, `probability` is rounded to a multiple of 1/256.
    """
    if probability > 0:
        if capabilities.uses_cpu_kernels(x):
            return _apply_dropout_cpu(x, probability, residual)
        x = F.dropout(x, probability)
    return x if residual is None else residual + x


def _apply_dropout_cpu(x: Tensor, probability: float, residual: Tensor | None) -> Tensor:
    """Draw one random byte per element. torch's dropout costs more than the preceding layer."""
    threshold = min(max(round(probability * _BYTE_VALUE_COUNT), 1), _BYTE_VALUE_COUNT - 1)
    # fairseq seeds torch from the update number, so a resumed run draws the same masks.
    generator = np.random.SFC64(int(torch.randint(1 << 62, (), device="cpu")))
    random_bytes = generator.random_raw(x.numel() // 8 + 1).view(np.uint8)[: x.numel()]
    keep_mask = x.new_empty(x.shape)
    torch.ge(torch.from_numpy(random_bytes).view(x.shape), threshold, out=keep_mask)
    scale = _BYTE_VALUE_COUNT / (_BYTE_VALUE_COUNT - threshold)
    if residual is None:
        return x * keep_mask * scale
    return torch.addcmul(residual, x, keep_mask, value=scale)
