"""Transformer encoders, for the source alone or for the source and an auxiliary sequence."""

from dataclasses import replace

from fairseq.models import FairseqEncoder
from torch import Tensor

from ldnmt_fairseq.data.source_tensor import (
    ensure_factor_dimension,
    extract_auxiliary_sequence,
    extract_source_sequence,
)
from ldnmt_fairseq.data.vocabulary import EOS, PAD, Vocabulary
from ldnmt_fairseq.modules.attention_mask import build_padding_bias
from ldnmt_fairseq.modules.batch_layout import BatchLayout, create_batch_layout
from ldnmt_fairseq.modules.depthwise_convolution import DepthwiseConvolution
from ldnmt_fairseq.modules.embedding import TransformerEmbedding
from ldnmt_fairseq.modules.encoder_output import EncoderOutput
from ldnmt_fairseq.modules.layer import LayerStack
from ldnmt_fairseq.modules.lexical_embedding import LexicalEmbedding
from ldnmt_fairseq.modules.relative_position_bias import RelativePositionBias


class Encoder(FairseqEncoder):
    """Encodes the source sentence.

    Args:
        dictionary: The source vocabulary.
        embedding: The input embedding.
        stack: The encoder layers.
        has_auxiliary_sequence: Whether the input interleaves the source with an auxiliary
            sequence, which is removed before encoding.
        lexical_prior: Applied to the token embeddings.
        convolution: Applied before each layer.
        position_bias: Added to the self-attention scores of all layers.
    """

    def __init__(
        self,
        dictionary: Vocabulary,
        embedding: TransformerEmbedding,
        stack: LayerStack,
        *,
        has_auxiliary_sequence: bool,
        lexical_prior: LexicalEmbedding | None = None,
        convolution: DepthwiseConvolution | None = None,
        position_bias: RelativePositionBias | None = None,
    ) -> None:
        super().__init__(dictionary)
        self.embedding = embedding
        self.layers, self.norm = stack.layers, stack.norm
        self.lexical_prior = lexical_prior
        self.neighbours = convolution
        self.distance_bias = position_bias
        self.has_auxiliary_sequence = has_auxiliary_sequence

    def forward(self, src_tokens: Tensor, src_lengths: Tensor | None = None) -> EncoderOutput:
        """Encode right-padded `src_tokens`, `[batch, length]` or `[batch, length, 1 + factors]`."""
        tokens = self._extract_source(src_tokens)
        layout = create_batch_layout(tokens[..., 0] != PAD)
        return self._encode_sequence(tokens, layout, self, self.lexical_prior)

    def reorder_encoder_out(self, encoder_out: EncoderOutput, new_order: Tensor) -> EncoderOutput:
        return encoder_out.select_sentences(new_order)

    def _extract_source(self, src_tokens: Tensor) -> Tensor:
        if self.has_auxiliary_sequence:
            return extract_source_sequence(src_tokens)
        return ensure_factor_dimension(src_tokens)

    def _encode_sequence(
        self,
        tokens: Tensor,
        layout: BatchLayout,
        stack: Encoder | LayerStack,
        lexical_embedding: LexicalEmbedding | None = None,
    ) -> EncoderOutput:
        token_rows, positions = layout.to_rows(tokens, PAD), layout.compute_positions(tokens.device)
        x = self.embedding(token_rows, positions, layout.length, lexical_embedding)
        attention_bias = padding_bias = build_padding_bias(tokens[..., 0], layout, x.dtype)
        if self.distance_bias is not None:
            attention_bias = padding_bias + self.distance_bias(layout.length).to(x.dtype)
        continuation_mask = ((positions > 0) & (token_rows[:, 0] != PAD))[:, None].to(x.dtype)
        for layer_index, layer in enumerate(stack.layers):
            if self.neighbours is not None:
                x = self.neighbours(x, continuation_mask, layer_index)
            x = layer(x, layout, attention_bias)
        return EncoderOutput(stack.norm(x), layout, padding_bias, tokens[..., 0])


class DualEncoder(Encoder):
    """Encodes the source and an auxiliary sequence, with one shared `embedding`.

    Args:
        auxiliary_stack: The layers for the auxiliary sequence. None shares `stack`.
        prototype_embedding: If given, the auxiliary sequence is the source embedded with this
            module (a soft prototype), not a sequence from the input.
    """

    def __init__(
        self,
        dictionary: Vocabulary,
        embedding: TransformerEmbedding,
        stack: LayerStack,
        *,
        has_auxiliary_sequence: bool,
        auxiliary_stack: LayerStack | None,
        prototype_embedding: LexicalEmbedding | None,
    ) -> None:
        super().__init__(
            dictionary, embedding, stack, has_auxiliary_sequence=has_auxiliary_sequence
        )
        self.second = auxiliary_stack
        self.prototype_embedding = prototype_embedding
        self._target_id_offset = dictionary.source_symbol_count

    def forward(self, src_tokens: Tensor, src_lengths: Tensor | None = None) -> EncoderOutput:
        source_output = super().forward(src_tokens)
        auxiliary_output = self._encode_auxiliary(src_tokens, source_output.layout)
        return replace(source_output, auxiliary=auxiliary_output)

    def _encode_auxiliary(self, src_tokens: Tensor, source_layout: BatchLayout) -> EncoderOutput:
        stack = self.second or self
        if self.prototype_embedding is not None:
            tokens = self._extract_source(src_tokens)
            return self._encode_sequence(tokens, source_layout, stack, self.prototype_embedding)
        tokens = extract_auxiliary_sequence(src_tokens)
        token_ids = tokens[..., 0]
        layout = source_layout.create_compatible(token_ids != PAD)
        output = self._encode_sequence(tokens, layout, stack)
        if self._target_id_offset == len(self.dictionary):
            return output
        # The source-language tokens have provided context for their translations. Attending to
        # them again would double the cost of the decoder's cross-attention.
        return output.select_positions((token_ids >= self._target_id_offset) | (token_ids == EOS))
