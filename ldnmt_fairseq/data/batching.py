"""Grouping sentences into batches, and padding them to tensors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ldnmt_fairseq.data.source_tensor import count_source_tokens
from ldnmt_fairseq.data.vocabulary import EOS, PAD
from ldnmt_fairseq.utils.array_types import TokenIds

type Sample = dict[str, Any]
"""fairseq's batch: `id`, `nsentences`, `ntokens`, `net_input` and `target`."""


def group_by_size(
    indices: Sequence[int], sizes: Sequence[int], max_tokens: int | None, max_sentences: int | None
) -> list[list[int]]:
    """Partition `indices` into consecutive batches whose padded size is within both limits.

    A sentence over `max_tokens` forms a separate batch. fairseq's batcher rejects such a
    sentence, and in 0.12.3 it drops the last batch.
    """
    batches: list[list[int]] = []
    max_size = 0
    for index in indices:
        max_size = max(max_size, sizes[index])
        sentence_count = len(batches[-1]) + 1 if batches else 0
        if not 0 < sentence_count <= (max_sentences or sentence_count) or (
            max_tokens and sentence_count * max_size > max_tokens
        ):
            batches.append([])
            max_size = sizes[index]
        batches[-1].append(index)
    return batches


def pad_batch(sentences: Sequence[TokenIds]) -> Tensor:
    """Stack `sentences` to shape `[batch, max_length, ...]`, padded on the right."""
    shape = (len(sentences), max(map(len, sentences)), *sentences[0].shape[1:])
    batch = np.full(shape, PAD, dtype=np.int64)
    for row, sentence in zip(batch, sentences, strict=True):
        row[: len(sentence)] = sentence
    return torch.from_numpy(batch)


def collate_sources(
    sentences: Sequence[TokenIds], device: torch.device | str = "cpu"
) -> dict[str, Tensor]:
    """Return fairseq's `net_input`. Its `src_lengths` exclude auxiliary tokens."""
    lengths = torch.from_numpy(np.array(list(map(count_source_tokens, sentences))))
    return {"src_tokens": pad_batch(sentences).to(device), "src_lengths": lengths.to(device)}


def build_decoder_input(target: Tensor) -> Tensor:
    """Shift `[batch, length]` targets right for teacher forcing, with EOS as the first token."""
    shifted = target.roll(1, dims=1)
    shifted[:, 0] = EOS
    return shifted.masked_fill_(target == PAD, PAD)


def truncate_sample(sample: Sample, max_source_length: int, max_target_length: int) -> Sample:
    """Truncate `sample` for the validation loss, whose memory is quadratic in the lengths."""
    net_input, target = sample["net_input"], sample["target"][:, :max_target_length]
    truncated_input = {
        "src_tokens": net_input["src_tokens"][:, :max_source_length],
        "src_lengths": net_input["src_lengths"].clamp(max=max_source_length),
        "prev_output_tokens": net_input["prev_output_tokens"][:, :max_target_length],
    }
    return sample | {
        "net_input": truncated_input,
        "target": target.contiguous(),
        "ntokens": int((target != PAD).sum()),
    }
