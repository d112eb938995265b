"""The decoder's state during incremental decoding."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import torch
from torch import Tensor

from ldnmt_fairseq.modules.copy_attention import TargetWindowState
from ldnmt_fairseq.modules.coverage_bias import CoverageState
from ldnmt_fairseq.modules.kv_cache import CacheIndexTable, CrossAttentionCache, KeyValueCache


class IncrementalState(Protocol):
    """State that is stored per hypothesis, in tensors of shape `[batch, beams, ...]`."""

    def reorder_beams(self, sentence_indices: Tensor, parent_beams: Tensor) -> None:
        """Index the state by `[batch, 1]` sentences and `[batch, beams]` beams."""

    def select_sentences(self, sentence_indices: Tensor) -> None:
        """Keep only the given sentences, in the given order."""


class EncoderCaches(NamedTuple):
    """The keys and values of all decoder modules that attend to the encoder output."""

    source: list[CrossAttentionCache]
    """One per layer."""
    auxiliary: list[CrossAttentionCache]
    """One per layer, or empty without an auxiliary sequence."""
    copy: CrossAttentionCache | None

    def map_caches(
        self, transform: Callable[[CrossAttentionCache], CrossAttentionCache]
    ) -> EncoderCaches:
        """Return the results of `transform` for every cache."""
        return EncoderCaches(
            list(map(transform, self.source)),
            list(map(transform, self.auxiliary)),
            None if self.copy is None else transform(self.copy),
        )


class DecoderState:
    """Everything that `Decoder.decode_step` keeps between steps, for one batch."""

    def __init__(
        self, encoder_caches: EncoderCaches, beam_size: int, coverage: CoverageState | None
    ) -> None:
        self.encoder_caches = encoder_caches
        self.coverage = coverage
        source_ids = encoder_caches.source[0].token_ids
        self.target_window = TargetWindowState(len(source_ids), beam_size, source_ids.device)
        self._index_table = CacheIndexTable(len(source_ids), beam_size, source_ids.device)
        self.kv_caches = [
            KeyValueCache(self._index_table, cache.keys_values.dtype)
            for cache in encoder_caches.source
        ]
        self._hypothesis_states: list[IncrementalState] = [self._index_table, self.target_window]
        if coverage is not None:
            self._hypothesis_states.append(coverage)

    @property
    def step_count(self) -> int:
        return self._index_table.cache_indices.size(2)

    def begin_step(self, token_ids: Tensor) -> None:
        """Record the `[batch, beams]` input tokens of a step, and allocate their cache entries."""
        self._index_table.allocate_step()
        self.target_window.append_tokens(token_ids)

    def reorder_beams(self, parent_beams: Tensor) -> None:
        """Continue each hypothesis from its parent in the last step, shape `[batch, beams]`."""
        sentence_indices = torch.arange(len(parent_beams), device=parent_beams.device)[:, None]
        for state in self._hypothesis_states:
            state.reorder_beams(sentence_indices, parent_beams)

    def select_sentences(self, sentence_indices: Tensor) -> None:
        """Keep only the given sentences, in the given order."""
        for state in self._hypothesis_states:
            state.select_sentences(sentence_indices)
        self.encoder_caches = self.encoder_caches.map_caches(
            lambda cache: cache.select_sentences(sentence_indices)
        )
