"""A cross-attention bias computed from the source tokens that the output has covered so far.

The lexical translation table softly aligns each output token with its likely source tokens. Every
head learns a convolution over these alignments. On small corpora, attention alone does not learn
to track its position in the source, which causes omissions and repetitions.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ldnmt_fairseq.modules.lexical_embedding import LexicalEmbedding
from ldnmt_fairseq.modules.parameters import SCORE_PARAMETER_SCALE

# One coverage vector for each: the last token's alignment, a decaying sum, and the full sum.
_DECAY_RATES = (0.0, 0.6, 1.0)
_KERNEL_RADIUS = 6
_NULL_ALIGNMENT_SCORE = 0.05
_MAX_NGRAM_ORDER = 4
_CONTINUATION_WEIGHT = 8.0


class SourceTranslations(NamedTuple):
    """The table entries of a batch's source tokens. Both are `[batch, 1, k, source_length]`."""

    target_ids: Tensor
    probabilities: Tensor

    def score_tokens(self, token_ids: Tensor) -> Tensor:
        """Return p(token | source token) for `[batch, queries]`: `[batch, queries, length]`."""
        matches = self.target_ids == token_ids.int()[..., None, None]
        return torch.where(matches, self.probabilities, 0).sum(2)


@dataclass
class CoverageState:
    """The incremental state of `CoverageBias`."""

    translations: SourceTranslations
    coverage: Tensor
    """Shape `[batch, beams, decay_rates, source_length]`."""
    ngram_scores: Tensor
    """The last token's alignment scores, shape `[batch, beams, ngram_orders, source_length]`."""

    def reorder_beams(self, sentence_indices: Tensor, parent_beams: Tensor) -> None:
        self.coverage = self.coverage[sentence_indices, parent_beams]
        self.ngram_scores = self.ngram_scores[sentence_indices, parent_beams]

    def select_sentences(self, sentence_indices: Tensor) -> None:
        self.translations = SourceTranslations(*(x[sentence_indices] for x in self.translations))
        self.coverage = self.coverage.index_select(0, sentence_indices)
        self.ngram_scores = self.ngram_scores.index_select(0, sentence_indices)


class CoverageBias(nn.Module):
    """Computes one bias for each decoder layer, head, query and source position."""

    decay_rates: Tensor

    def __init__(self, lexicon: LexicalEmbedding, layer_count: int, head_count: int) -> None:
        super().__init__()
        self.lexicon = lexicon
        self.layer_count = layer_count
        self.register_buffer("decay_rates", torch.tensor(_DECAY_RATES)[:, None], persistent=False)
        # The input channels are the coverage vectors and the remaining fertility.
        kernel = torch.zeros(
            layer_count * head_count, len(_DECAY_RATES) + 1, 2 * _KERNEL_RADIUS + 1
        )
        # Initialized near trained values: favor the last alignment, the remaining fertility and
        # the surroundings of recent alignments. Every second head avoids the recent ones.
        kernel[:, 0, _KERNEL_RADIUS], kernel[:, 3, _KERNEL_RADIUS] = 3.0, 1.5
        kernel[:, 1] = 3 - 0.5 * torch.arange(-_KERNEL_RADIUS, _KERNEL_RADIUS + 1).abs()
        kernel[::2, 1, _KERNEL_RADIUS] = -3.0
        self.scores = nn.Parameter(kernel / SCORE_PARAMETER_SCALE)

    def forward(self, source_ids: Tensor, target_ids: Tensor, dtype: torch.dtype) -> Tensor:
        """Compute the biases of a teacher-forced pass.

        Args:
            source_ids: Shape `[batch, source_length]`.
            target_ids: The decoder input, shape `[batch, target_length]`.
            dtype: The type of the result.

        Returns:
            Shape `[layers, batch, heads, target_length, source_length]`.
        """
        translations = self._look_up_translations(source_ids)
        ngram_scores = token_scores = translations.score_tokens(target_ids)
        for _ in range(_MAX_NGRAM_ORDER - 1):
            ngram_scores = _extend_ngrams(ngram_scores, token_scores)
        steps = torch.arange(target_ids.size(1), device=target_ids.device)
        distances = (steps[:, None] - steps)[:, None]  # [steps, 1, steps]
        decay = self.decay_rates.float() ** distances.clamp(min=0) * (distances >= 0)
        coverage = decay.flatten(0, 1) @ _normalize_alignments(ngram_scores)
        return self._compute_biases(coverage.unflatten(1, (len(steps), -1)), translations, dtype)

    def create_state(self, source_ids: Tensor, beam_size: int) -> CoverageState:
        """Create the state before the first step, for `[batch, source_length]` tokens."""
        translations = self._look_up_translations(source_ids)
        batch_size, source_length = source_ids.shape
        coverage, ngram_scores = (
            translations.probabilities.new_zeros((batch_size, beam_size, count, source_length))
            for count in (len(_DECAY_RATES), _MAX_NGRAM_ORDER)
        )
        return CoverageState(translations, coverage, ngram_scores)

    def compute_step(self, state: CoverageState, token_ids: Tensor, dtype: torch.dtype) -> Tensor:
        """Add `[batch, beams]` tokens to `state`, and return `forward`'s biases for each beam."""
        token_scores = state.translations.score_tokens(token_ids)[:, :, None]
        state.ngram_scores = _extend_ngrams(state.ngram_scores, token_scores)
        alignments = _normalize_alignments(state.ngram_scores[:, :, -1:])
        state.coverage = torch.addcmul(alignments, state.coverage, self.decay_rates)
        return self._compute_biases(state.coverage, state.translations, dtype)

    def _look_up_translations(self, source_ids: Tensor) -> SourceTranslations:
        target_ids = self.lexicon.target_ids[source_ids].mT[:, None].int()
        probabilities = self.lexicon.probabilities[source_ids].float().mT[:, None]
        return SourceTranslations(target_ids.contiguous(), probabilities.contiguous())

    def _compute_biases(
        self, coverage: Tensor, translations: SourceTranslations, dtype: torch.dtype
    ) -> Tensor:
        batch_size, query_count, _, source_length = coverage.shape
        # The expected number of target tokens for each source token, less those generated.
        remaining_fertility = translations.probabilities.sum(2) - coverage[:, :, -1]
        channels = [coverage.clamp(max=1), remaining_fertility.clamp(-1, 1)[:, :, None]]
        kernel = SCORE_PARAMETER_SCALE * self.scores.float()
        biases = F.conv1d(torch.cat(channels, 2).flatten(0, 1), kernel, padding=_KERNEL_RADIUS)
        biases = biases.to(dtype).view(batch_size, query_count, self.layer_count, -1, source_length)
        return biases.permute(2, 0, 3, 1, 4)


def _extend_ngrams(ngram_scores: Tensor, token_scores: Tensor) -> Tensor:
    """Boost `token_scores[..., i, j]` in proportion to `ngram_scores[..., i - 1, j - 1]`.

    This disambiguates repeated source tokens, such as the zeros of 2000.
    """
    previous_scores = F.pad(ngram_scores, (1, -1, 1, -1))
    return torch.addcmul(token_scores, token_scores, previous_scores, value=_CONTINUATION_WEIGHT)


def _normalize_alignments(scores: Tensor) -> Tensor:
    return scores / (scores.sum(-1, keepdim=True) + _NULL_ALIGNMENT_SCORE)
