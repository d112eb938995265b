"""The keys and values that attention layers keep during incremental decoding."""

from dataclasses import dataclass

import torch
from torch import Tensor

from ldnmt_fairseq.ops.precision import select_step_bias_dtype

_INITIAL_STEP_CAPACITY = 64


class CacheIndexTable:
    """For each hypothesis, the `KeyValueCache` entries of its prefix. All layers share one table.

    Reordering beams or dropping sentences changes only this table, and copies no keys or values.
    """

    def __init__(self, batch_size: int, beam_size: int, device: torch.device) -> None:
        self.cache_indices = torch.empty(batch_size, beam_size, 0, dtype=torch.long, device=device)
        """Shape `[batch, beams, steps]`."""
        self._entry_count = 0

    def allocate_step(self) -> None:
        """Assign to every hypothesis the entry that each layer appends for it in this step."""
        batch_size, beam_size, _ = self.cache_indices.shape
        start, self._entry_count = self._entry_count, self._entry_count + batch_size * beam_size
        new_indices = torch.arange(start, self._entry_count, device=self.cache_indices.device)
        new_indices = new_indices.view(batch_size, beam_size, 1)
        self.cache_indices = torch.cat([self.cache_indices, new_indices], 2)

    def reorder_beams(self, sentence_indices: Tensor, parent_beams: Tensor) -> None:
        self.cache_indices = self.cache_indices[sentence_indices, parent_beams]

    def select_sentences(self, sentence_indices: Tensor) -> None:
        self.cache_indices = self.cache_indices.index_select(0, sentence_indices)


class KeyValueCache:
    """One self-attention layer's append-only cache, with an entry per hypothesis and step."""

    def __init__(self, index_table: CacheIndexTable, dtype: torch.dtype) -> None:
        self.index_table = index_table
        self.entries = torch.empty(0, dtype=dtype)
        """Shape `[capacity, 2, heads, head_dim]`."""
        self._entry_count = 0

    def append_step(self, keys_values: Tensor) -> None:
        """Append one step's keys and values, shape `[batch * beams, 2, heads, head_dim]`."""
        start, end = self._entry_count, self._entry_count + len(keys_values)
        if end > len(self.entries):
            capacity = start + max(start, _INITIAL_STEP_CAPACITY * len(keys_values))
            shape = capacity, *keys_values.shape[1:]
            resized_entries = keys_values.new_empty(shape, dtype=self.entries.dtype)
            if start:
                resized_entries[:start] = self.entries[:start]
            self.entries = resized_entries
        self.entries[start:end] = keys_values
        self._entry_count = end


@dataclass(frozen=True)
class CrossAttentionCache:
    """One cross-attention layer's projection of an encoder output. A sentence's beams share it."""

    keys_values: Tensor
    """Shape `[2, batch, heads, source_length, head_dim]`."""
    padding_bias: Tensor
    """Added to the attention scores, shape `[batch, 1, 1, source_length]`."""
    token_ids: Tensor
    """The encoder input, shape `[batch, source_length]` before the layout rounds both up."""
    step_entries: Tensor | None = None
    """For incremental decoding, `keys_values` as `[batch, source_length, 2, heads, head_dim]`."""

    def to_incremental(self, dtype: torch.dtype) -> CrossAttentionCache:
        """Return this cache in the memory order of `compute_step_attention`, cast to `dtype`."""
        entries = self.keys_values.permute(1, 3, 0, 2, 4).to(dtype).contiguous()
        padding_bias = self.padding_bias.to(select_step_bias_dtype(self.padding_bias))
        return _create_incremental_cache(entries, padding_bias, self.token_ids)

    def select_sentences(self, sentence_indices: Tensor) -> CrossAttentionCache:
        """Return the incremental cache of the given sentences."""
        assert self.step_entries is not None
        return _create_incremental_cache(
            self.step_entries.index_select(0, sentence_indices),
            self.padding_bias[sentence_indices],
            self.token_ids[sentence_indices],
        )


def _create_incremental_cache(
    entries: Tensor, padding_bias: Tensor, token_ids: Tensor
) -> CrossAttentionCache:
    return CrossAttentionCache(entries.permute(2, 0, 3, 1, 4), padding_bias, token_ids, entries)
