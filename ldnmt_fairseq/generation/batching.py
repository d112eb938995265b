"""Conversion between unpadded sentences and batches."""

from collections.abc import Sequence

import torch
from fairseq.models import BaseFairseqModel
from torch import Tensor

from ldnmt_fairseq.data.batching import group_by_size
from ldnmt_fairseq.data.source_tensor import compute_batching_size, get_token_column
from ldnmt_fairseq.data.vocabulary import PAD
from ldnmt_fairseq.utils.array_types import TokenIds

MAX_BATCH_TOKENS = 12000


def group_by_length(
    sources: Sequence[TokenIds], max_tokens: int = MAX_BATCH_TOKENS
) -> list[list[int]]:
    """Return the indices of `sources` in batches of at most `max_tokens`, padding included."""
    sizes = list(map(compute_batching_size, sources))
    return group_by_size(sorted(range(len(sizes)), key=sizes.__getitem__), sizes, max_tokens, None)


def unpad_sources(src_tokens: Tensor) -> list[TokenIds]:
    return [row[get_token_column(row) != PAD] for row in src_tokens.numpy(force=True)]


def get_model_device(model: BaseFairseqModel) -> torch.device:
    return next(model.parameters()).device
