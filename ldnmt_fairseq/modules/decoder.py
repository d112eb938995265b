"""The Transformer decoder: a teacher-forced pass, and the incremental step that searches use."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from fairseq.data import Dictionary
from fairseq.models import FairseqIncrementalDecoder
from torch import Tensor

from ldnmt_fairseq.compat.private_apis import TensorFunction
from ldnmt_fairseq.data.vocabulary import PAD
from ldnmt_fairseq.modules.attention_mask import build_causal_bias
from ldnmt_fairseq.modules.batch_layout import BatchLayout
from ldnmt_fairseq.modules.copy_attention import CopyAttention, build_target_windows
from ldnmt_fairseq.modules.coverage_bias import CoverageBias
from ldnmt_fairseq.modules.decoder_state import DecoderState, EncoderCaches
from ldnmt_fairseq.modules.embedding import TransformerEmbedding
from ldnmt_fairseq.modules.encoder_output import EncoderOutput
from ldnmt_fairseq.modules.kv_cache import KeyValueCache
from ldnmt_fairseq.modules.layer import LayerStack
from ldnmt_fairseq.modules.relative_position_bias import RelativePositionBias
from ldnmt_fairseq.ops.linear import build_inference_linear
from ldnmt_fairseq.ops.precision import select_cache_dtype


class DecoderOutput(NamedTuple):
    hidden_states: Tensor
    """The input of the output projection, shape `[rows, model_dim]`."""
    layout: BatchLayout
    layer_gate_values: list[Tensor]
    """With gated fusion, each layer's weight of the source context, shape `[rows]`."""
    attention_weights: list[Tensor]
    """If requested, each layer's cross-attention to the source: `[batch, heads, length, source]`.

    The sizes are those of the inputs, not those of the layouts.
    """

    @property
    def gate_values(self) -> Tensor | None:
        """The mean of `layer_gate_values`, or None without gated fusion."""
        return torch.stack(self.layer_gate_values).mean(0) if self.layer_gate_values else None


class Decoder(FairseqIncrementalDecoder):
    """A decoder whose output projection is tied to its token embeddings.

    Args:
        dictionary: The target vocabulary.
        embedding: The input embedding.
        stack: The decoder layers.
        copy_attention: Applied to the output of `stack`.
        position_bias: Added to the self-attention scores of all layers.
        coverage_bias: Added to the scores of the attention to the source.
    """

    def __init__(
        self,
        dictionary: Dictionary,
        embedding: TransformerEmbedding,
        stack: LayerStack,
        *,
        copy_attention: CopyAttention | None = None,
        position_bias: RelativePositionBias | None = None,
        coverage_bias: CoverageBias | None = None,
    ) -> None:
        super().__init__(dictionary)
        self.embedding = embedding
        self.layers: Any = stack.layers
        self.norm = stack.norm
        self.copier = copy_attention
        self.distance_bias = position_bias
        self.coverage = coverage_bias
        self._need_attention_weights = False
        self._inference_projection: TensorFunction | None = None

    @property
    def has_fusion_gate(self) -> bool:
        return any(layer.fusion and layer.fusion.gate for layer in self.layers)

    def decode_sequence(
        self, token_ids: Tensor, encoder_output: EncoderOutput, *, need_weights: bool = False
    ) -> DecoderOutput:
        """Run a teacher-forced pass.

        Args:
            token_ids: The target shifted right, starting with EOS. Shape `[batch, length]`.
            encoder_output: The encoded source.
            need_weights: Whether to return the cross-attention weights.
        """
        layout = encoder_output.layout.create_compatible(token_ids != PAD)
        token_rows = layout.to_rows(token_ids, PAD)[:, None]
        x = self.embedding(token_rows, layout.compute_positions(token_ids.device), layout.length)
        self_attention_bias = build_causal_bias(layout.length, x.dtype, x.device)
        if self.distance_bias is not None:
            position_bias = self.distance_bias(layout.length).to(x.dtype)
            self_attention_bias = self_attention_bias + position_bias
        caches = self._build_encoder_caches(encoder_output)
        source_biases = None
        if self.coverage is not None:
            source_ids = encoder_output.layout.pad_batch(encoder_output.token_ids, PAD)
            bias_dtype = encoder_output.padding_bias.dtype
            source_biases = self.coverage(source_ids, layout.pad_batch(token_ids, -1), bias_dtype)
        return self._apply_layers(
            x,
            layout,
            caches,
            self_attention_bias=self_attention_bias,
            source_biases=source_biases,
            target_windows=build_target_windows(token_ids),
            need_weights=need_weights,
        )

    def create_state(self, encoder_output: EncoderOutput, beam_size: int) -> DecoderState:
        """Create the state for `decode_step`, with `beam_size` hypotheses per sentence."""
        dtype = select_cache_dtype(encoder_output.hidden_states, self.embedding.precision)
        caches = self._build_encoder_caches(encoder_output.select_sentences(slice(None)))
        caches = caches.map_caches(lambda cache: cache.to_incremental(dtype))
        coverage_state = None
        if self.coverage is not None:
            coverage_state = self.coverage.create_state(encoder_output.token_ids, beam_size)
        return DecoderState(caches, beam_size, coverage_state)

    def decode_step(self, token_ids: Tensor, state: DecoderState) -> Tensor:
        """Feed `[batch, beams]` tokens, update `state`, and return `[batch, beams, vocabulary]`."""
        output = self._compute_step_output(token_ids, state, need_weights=False)
        return output.layout.from_rows(self.output_layer(output.hidden_states))

    def output_layer(self, features: Tensor) -> Tensor:
        """Project `[..., model_dim]` hidden states to `[..., vocabulary]` logits."""
        if self._inference_projection is not None:
            return self._inference_projection(features)
        return F.linear(features, self.embedding.words.weight.to(features.dtype))

    def configure_inference(self, precision: str, *, need_attention_weights: bool) -> None:
        """Pack the output projection, and set whether `forward` returns attention weights."""
        weight = self.embedding.words.weight
        self._inference_projection = build_inference_linear(weight, None, precision)
        self._need_attention_weights = need_attention_weights

    def forward(
        self,
        prev_output_tokens: Tensor,
        encoder_out: EncoderOutput,
        incremental_state: dict[str, Any] | None = None,
    ) -> tuple[Tensor, dict[str, list[Tensor | None]]]:
        """fairseq's interface. Its generator treats each hypothesis as a sentence with one beam.

        Returns:
            The `[batch, length, vocabulary]` logits and, under `attn`, the last layer's
            cross-attention averaged over heads, if `configure_inference` enabled it.
        """
        batch_size, length = prev_output_tokens.shape
        need_weights = self._need_attention_weights
        if incremental_state is None:
            output = self.decode_sequence(
                prev_output_tokens, encoder_out, need_weights=need_weights
            )
        else:
            if self._incremental_state_id not in incremental_state:
                incremental_state[self._incremental_state_id] = self.create_state(encoder_out, 1)
            state = incremental_state[self._incremental_state_id]
            output = self._compute_step_output(prev_output_tokens[:, -1:], state, need_weights)
        hidden_states = output.layout.from_rows(output.hidden_states)[:batch_size, :length]
        weights = output.attention_weights[-1].mean(1).float() if need_weights else None
        return self.output_layer(hidden_states), {"attn": [weights]}

    def reorder_incremental_state(
        self, incremental_state: dict[str, Any], new_order: Tensor
    ) -> None:
        incremental_state[self._incremental_state_id].select_sentences(new_order)

    def _compute_step_output(
        self, token_ids: Tensor, state: DecoderState, need_weights: bool
    ) -> DecoderOutput:
        position = token_ids.new_full((1,), state.step_count)
        state.begin_step(token_ids)
        self_attention_bias = source_biases = None
        if self.distance_bias is not None:
            self_attention_bias = self.distance_bias(state.step_count, slice(-1, None))[None]
        if self.coverage is not None and state.coverage is not None:
            bias_dtype = state.encoder_caches.source[0].padding_bias.dtype
            source_biases = self.coverage.compute_step(state.coverage, token_ids, bias_dtype)
        return self._apply_layers(
            self.embedding(token_ids.reshape(-1, 1), position, state.step_count),
            BatchLayout(*token_ids.shape),  # the beams take the role of positions
            state.encoder_caches,
            self_attention_bias=self_attention_bias,
            source_biases=source_biases,
            target_windows=state.target_window.windows,
            need_weights=need_weights,
            kv_caches=state.kv_caches,
        )

    def _apply_layers(
        self,
        x: Tensor,
        layout: BatchLayout,
        caches: EncoderCaches,
        *,
        self_attention_bias: Tensor | None,
        source_biases: Tensor | None,
        target_windows: Tensor,
        need_weights: bool,
        kv_caches: Sequence[KeyValueCache] = (),
    ) -> DecoderOutput:
        layer_biases = () if source_biases is None else source_biases.unbind()
        gate_values, attention_weights = [], []
        for index, layer in enumerate(self.layers):
            x, gates, weights = layer(
                x,
                layout,
                self_attention_bias=self_attention_bias,
                kv_cache=kv_caches[index] if kv_caches else None,
                source_cache=caches.source[index],
                source_bias=layer_biases[index] if layer_biases else None,
                auxiliary_cache=caches.auxiliary[index] if caches.auxiliary else None,
                need_weights=need_weights,
            )
            if gates is not None:
                gate_values.append(gates)
            if weights is not None:
                batch_size, source_length = caches.source[index].token_ids.shape
                query_count = target_windows.size(1)
                attention_weights.append(weights[:batch_size, :, :query_count, :source_length])
        x = self.norm(x)
        if self.copier is not None and caches.copy is not None:
            x = self.copier(x, layout, caches.copy, target_windows)
        return DecoderOutput(x, layout, gate_values, attention_weights)

    def _build_encoder_caches(self, encoder_output: EncoderOutput) -> EncoderCaches:
        source_caches = [
            layer.cross_attention.build_attention_cache(encoder_output) for layer in self.layers
        ]
        auxiliary_caches, copy_cache = [], None
        if encoder_output.auxiliary is not None:
            auxiliary_caches = [
                layer.fusion.attention.build_attention_cache(encoder_output.auxiliary)
                for layer in self.layers
            ]
        if self.copier is not None:
            output_embeddings = self.embedding.words.weight
            copy_cache = self.copier.build_attention_cache(encoder_output, output_embeddings)
        return EncoderCaches(source_caches, auxiliary_caches, copy_cache)
