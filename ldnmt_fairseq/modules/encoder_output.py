"""The encoder's result, which the decoder attends to."""

from dataclasses import dataclass

import torch
from torch import Tensor

from ldnmt_fairseq.data.source_tensor import compact_positions
from ldnmt_fairseq.data.vocabulary import PAD
from ldnmt_fairseq.modules.attention_mask import build_padding_bias
from ldnmt_fairseq.modules.batch_layout import BatchLayout


@dataclass(frozen=True)
class EncoderOutput:
    hidden_states: Tensor
    """Shape `[rows, model_dim]`."""
    layout: BatchLayout
    padding_bias: Tensor
    """Added to attention scores. Shape `[batch, 1, 1, length]`, in the sizes of `layout`."""
    token_ids: Tensor
    """The input, shape `[batch, length]` before `layout` rounds both up."""
    auxiliary: EncoderOutput | None = None
    """The output for the auxiliary sequence, if the model has a second encoder."""

    def select_sentences(self, sentence_indices: Tensor | slice) -> EncoderOutput:
        """Return the output for the given sentences, unpacked to one row per position."""
        batch_size, length = self.token_ids.shape
        states = self.layout.from_rows(self.hidden_states)[:batch_size, :length][sentence_indices]
        token_ids = self.token_ids[sentence_indices]
        return EncoderOutput(
            states.flatten(0, 1),
            BatchLayout(*token_ids.shape),
            self.padding_bias[:batch_size, ..., :length][sentence_indices],
            token_ids,
            self.auxiliary.select_sentences(sentence_indices) if self.auxiliary else None,
        )

    def select_positions(self, keep_mask: Tensor) -> EncoderOutput:
        """Return the output for the positions where the `[batch, length]` `keep_mask` is True."""
        batch_size, length = self.token_ids.shape
        row_indices = torch.arange(len(self.hidden_states), device=keep_mask.device)[:, None]
        row_indices = self.layout.from_rows(row_indices)[:batch_size, :length]
        row_indices = compact_positions(row_indices, keep_mask, 0)[..., 0]
        token_ids = compact_positions(self.token_ids[..., None], keep_mask)[..., 0]
        layout = self.layout.create_compatible(token_ids != PAD)
        states = self.hidden_states.index_select(0, layout.to_rows(row_indices, 0))
        padding_bias = build_padding_bias(token_ids, layout, states.dtype)
        return EncoderOutput(states, layout, padding_bias, token_ids)
