"""Copy attention over the target-language tokens in the model's input."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ldnmt_fairseq.data.vocabulary import EOS
from ldnmt_fairseq.modules.attention import PROJECTION_GAIN, Attention
from ldnmt_fairseq.modules.batch_layout import BatchLayout
from ldnmt_fairseq.modules.encoder_output import EncoderOutput
from ldnmt_fairseq.modules.kv_cache import CrossAttentionCache
from ldnmt_fairseq.modules.linear import Linear
from ldnmt_fairseq.modules.parameters import SCORE_PARAMETER_SCALE

# `SequenceCopyAttention` compares this many output tokens with this many auxiliary tokens.
_TARGET_WINDOW_SIZE = 6
_AUXILIARY_WINDOW_SIZE = 8
# Padding for the two sides of that comparison. They differ, so that padding never matches.
_NO_TARGET_TOKEN = -1
_NO_AUXILIARY_TOKEN = -2
# With values of this norm, an attention weight of 1 gives the token a probability of almost 1.
_VALUE_NORM = 12.0
_INITIAL_MATCH_SCORES = (3.0, 2.0, 1.5, 1.0, 1.0, 1.0)  # the most recent token first
_INITIAL_NO_COPY_BIAS = 5.0


def build_target_windows(token_ids: Tensor) -> Tensor:
    """Map `[batch, length]` to `[batch, length, window]`: the tokens up to each position."""
    padded_ids = F.pad(token_ids, (_TARGET_WINDOW_SIZE - 1, 0), value=_NO_TARGET_TOKEN)
    return padded_ids.unfold(1, _TARGET_WINDOW_SIZE, 1)


class TargetWindowState:
    """The incremental form of `build_target_windows`."""

    def __init__(self, batch_size: int, beam_size: int, device: torch.device) -> None:
        shape = batch_size, beam_size, _TARGET_WINDOW_SIZE
        self.windows = torch.full(shape, _NO_TARGET_TOKEN, device=device)

    def append_tokens(self, token_ids: Tensor) -> None:
        """Shift the `[batch, beams]` newest tokens into the windows."""
        self.windows = torch.cat([self.windows[..., 1:], token_ids[..., None]], 2)

    def reorder_beams(self, sentence_indices: Tensor, parent_beams: Tensor) -> None:
        self.windows = self.windows[sentence_indices, parent_beams]

    def select_sentences(self, sentence_indices: Tensor) -> None:
        self.windows = self.windows.index_select(0, sentence_indices)


class CopyAttention(Attention):
    """One head whose values are the output embeddings of the input's target-language tokens.

    Its context is added to the decoder's final hidden state and thus raises the logits of the
    attended tokens, so only the alignment has to be learned. Other tokens have zero values.

    Args:
        model_dim: The decoder's hidden size.
        encoder_dim: The encoder's hidden size.
        target_id_offset: The source id of the target-language token with target id 0.
    """

    def __init__(self, model_dim: int, encoder_dim: int, target_id_offset: int) -> None:
        super().__init__(head_count=1, dropout=0.0)
        self.query = Linear(model_dim, model_dim, gain=PROJECTION_GAIN)
        self.key = Linear(encoder_dim, model_dim, gain=PROJECTION_GAIN)
        self.target_id_offset = target_id_offset
        self._value_norm = _VALUE_NORM

    def build_attention_cache(
        self, encoder_output: EncoderOutput, output_embeddings: Tensor
    ) -> CrossAttentionCache | None:
        """Compute the keys and values, or return None if there is no sequence to copy from.

        `output_embeddings` has shape `[target_vocabulary, model_dim]`.
        """
        layout, states = encoder_output.layout, encoder_output.hidden_states
        target_ids = layout.pad_batch(encoder_output.token_ids, 0) - self.target_id_offset
        value_table = F.normalize(output_embeddings.detach().float(), dim=-1) * self._value_norm
        # Row 0 is the zero value of all source-language tokens.
        values = F.pad(value_table, (0, 0, 1, 0)).to(states.dtype)[target_ids.clamp(min=-1) + 1]
        keys = layout.split_heads(self.key(states), 1, 1)
        keys_values = torch.cat([keys, values[None, :, None]])
        return CrossAttentionCache(
            keys_values, encoder_output.padding_bias, encoder_output.token_ids
        )

    def forward(
        self, x: Tensor, layout: BatchLayout, cache: CrossAttentionCache, target_windows: Tensor
    ) -> Tensor:
        """Add the copy context to `x`, shape `[rows, model_dim]`.

        `target_windows` is `[batch, queries, window]`: the tokens up to each query, oldest first.
        """
        queries, bias = self.query(x), self._compute_bias(layout, cache, target_windows)
        return x + self._attend_to_cache(queries, layout, cache, bias)

    def _compute_bias(
        self, layout: BatchLayout, cache: CrossAttentionCache, target_windows: Tensor
    ) -> Tensor:
        return cache.padding_bias


class SequenceCopyAttention(CopyAttention):
    """Copies from the auxiliary sequence, with a bias toward continuing the current match.

    Content-based attention needs thousands of updates to learn sequential copying. Here, each
    match between a recent output token and a token shortly before an auxiliary position adds
    a learned score to that position. Attending to EOS copies nothing; `abstention` is its bias.
    """

    _scaled_match_scores: Tensor | None

    def __init__(self, model_dim: int, encoder_dim: int, target_id_offset: int) -> None:
        super().__init__(model_dim, encoder_dim, target_id_offset)
        self.match_scores = nn.Parameter(_build_monotonic_match_scores("cpu"))
        no_copy_bias = _INITIAL_NO_COPY_BIAS / SCORE_PARAMETER_SCALE
        self.abstention = nn.Parameter(torch.tensor([no_copy_bias]))
        self.register_buffer("_scaled_match_scores", None, persistent=False)

    def set_copy_scale(self, copy_scale: float) -> None:
        """Set the strength of copying for inference. Above 1, fewer tokens are skipped."""
        self._value_norm = _VALUE_NORM * copy_scale
        scores = self.match_scores.detach()
        offsets = 2 * (copy_scale - 1) * _build_monotonic_match_scores(scores.device)
        self._scaled_match_scores = (scores + offsets).to(scores.dtype)

    def build_attention_cache(
        self, encoder_output: EncoderOutput, output_embeddings: Tensor
    ) -> CrossAttentionCache | None:
        if encoder_output.auxiliary is None:
            return None
        return super().build_attention_cache(encoder_output.auxiliary, output_embeddings)

    def _compute_bias(
        self, layout: BatchLayout, cache: CrossAttentionCache, target_windows: Tensor
    ) -> Tensor:
        batch_size, length = len(cache.padding_bias), cache.padding_bias.size(-1)
        padding = 0, length - cache.token_ids.size(1), 0, batch_size - len(target_windows)
        source_ids = F.pad(cache.token_ids, padding)
        # The decoder input starts with EOS, so EOS is prepended to the auxiliary sequence too.
        target_ids = F.pad(source_ids - self.target_id_offset, (1, 0), value=EOS)
        target_ids = target_ids.where(target_ids >= 0, _NO_AUXILIARY_TOKEN)
        target_ids = F.pad(target_ids, (_AUXILIARY_WINDOW_SIZE - 2, 0), value=_NO_AUXILIARY_TOKEN)
        target_windows = layout.pad_batch(target_windows, _NO_TARGET_TOKEN)
        matches = target_windows.permute(2, 0, 1)[..., None] == target_ids[:, None]
        match_scores = self._scaled_match_scores
        if match_scores is None:
            match_scores = self.match_scores
        # [auxiliary_window, batch, queries, length + auxiliary_window - 1]
        scores_by_offset = torch.tensordot(match_scores.float(), matches.float(), 1)
        bias = (source_ids == EOS)[:, None] * self.abstention.float()
        for offset, scores in enumerate(scores_by_offset):
            bias = bias + scores[..., offset : offset + length]
        bias = SCORE_PARAMETER_SCALE * bias[:, None]
        return cache.padding_bias + bias.to(cache.padding_bias.dtype)


def _build_monotonic_match_scores(device: torch.device | str) -> Tensor:
    """Return `[auxiliary_window, target_window]` scores for token-by-token copying."""
    scores = torch.zeros(_AUXILIARY_WINDOW_SIZE, _TARGET_WINDOW_SIZE, device=device)
    for distance, score in enumerate(_INITIAL_MATCH_SCORES):
        scores[-2 - distance, -1 - distance] = score / SCORE_PARAMETER_SCALE
    return scores
