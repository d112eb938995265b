"""Rules for the output length."""

import math
from dataclasses import dataclass

from torch import Tensor

from ldnmt_fairseq.data.vocabulary import EOS, PAD
from ldnmt_fairseq.generation.logits_processors.base import LogitsProcessor, get_step
from ldnmt_fairseq.generation.logits_processors.tokens import BannedTokensProcessor

# Between these source lengths the EOS penalty rises from zero to its full value. A model omits
# little of a short sentence, and a penalty would make it hallucinate.
_MAX_UNPENALIZED_LENGTH, _MIN_FULLY_PENALIZED_LENGTH = 5, 20
# From this fraction below the expected length to as far above it, the penalty falls from 2x to 0.
_LENGTH_TOLERANCE_FRACTION = 0.3


@dataclass(frozen=True)
class OutputLimits:
    """The hard limits of both backends. They depend on the sentence, never on its batch."""

    max_len_a: float
    max_len_b: int
    """An output has at most `max_len_a * source_length + max_len_b` tokens before EOS."""
    min_length: int = 1
    banned_token_ids: tuple[int, ...] = (PAD,)

    def compute_max_lengths(self, src_lengths: Tensor) -> Tensor:
        max_lengths = (src_lengths.double() * self.max_len_a + self.max_len_b).long()
        return max_lengths.clamp_(min=self.min_length)

    def build_processors(self, src_lengths: Tensor) -> list[LogitsProcessor]:
        return [
            MinLengthProcessor(self.min_length),
            BannedTokensProcessor(self.banned_token_ids),
            MaxLengthProcessor(self.compute_max_lengths(src_lengths)),
        ]


@dataclass
class MinLengthProcessor(LogitsProcessor):
    """Ban EOS until a hypothesis has `min_length` tokens."""

    min_length: int

    def process_scores(
        self, log_probs: Tensor, prefix_ids: Tensor, sentence_indices: Tensor
    ) -> Tensor:
        if get_step(prefix_ids) < self.min_length:
            log_probs[..., EOS] = -math.inf
        return log_probs


class MaxLengthProcessor(LogitsProcessor):
    """Force EOS when a hypothesis reaches its sentence's entry of the `[batch]` `max_lengths`."""

    def __init__(self, max_lengths: Tensor) -> None:
        self._max_lengths = max_lengths
        self._first_active_step = int(max_lengths.min())

    def process_scores(
        self, log_probs: Tensor, prefix_ids: Tensor, sentence_indices: Tensor
    ) -> Tensor:
        if (step := get_step(prefix_ids)) >= self._first_active_step:
            (rows,) = (self._max_lengths[sentence_indices] <= step).nonzero(as_tuple=True)
            if len(rows):
                log_probs[rows, :, :EOS] = -math.inf
                log_probs[rows, :, EOS + 1 :] = -math.inf
        return log_probs


class EosPenaltyProcessor(LogitsProcessor):
    """Subtract a length-dependent penalty from EOS, which low-resource models predict too early.

    Args:
        source_lengths: Source token counts, shape `[batch]`.
        length_ratio: The expected number of target tokens per source token.
        penalty: In nats, at the expected length, for sources of at least 20 tokens.
    """

    def __init__(self, source_lengths: Tensor, length_ratio: float, penalty: float) -> None:
        self._expected_lengths = length_ratio * source_lengths
        ramp_length = _MIN_FULLY_PENALIZED_LENGTH - _MAX_UNPENALIZED_LENGTH
        weights = ((source_lengths - _MAX_UNPENALIZED_LENGTH) / ramp_length).clamp(0, 1)
        self._penalties = penalty * weights

    def process_scores(
        self, log_probs: Tensor, prefix_ids: Tensor, sentence_indices: Tensor
    ) -> Tensor:
        missing_fraction = 1 - prefix_ids.size(2) / self._expected_lengths
        scales = (1 + missing_fraction / _LENGTH_TOLERANCE_FRACTION).clamp(0, 2)
        log_probs[..., EOS] -= (self._penalties * scales)[sentence_indices, None]
        return log_probs
