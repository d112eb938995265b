"""Construction of encoders and decoders from an architecture's options."""

import torch
from torch import nn

from ldnmt_fairseq.annotators.capabilities import SubwordTable
from ldnmt_fairseq.data.vocabulary import PAD
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.models.config import TaggedTransformerConfig
from ldnmt_fairseq.models.inputs import ModelInputs
from ldnmt_fairseq.modules.attention import CrossAttention, HeadGates, SelfAttention
from ldnmt_fairseq.modules.copy_attention import CopyAttention, SequenceCopyAttention
from ldnmt_fairseq.modules.coverage_bias import CoverageBias
from ldnmt_fairseq.modules.decoder import Decoder
from ldnmt_fairseq.modules.depthwise_convolution import DepthwiseConvolution
from ldnmt_fairseq.modules.embedding import TransformerEmbedding, create_embedding_table
from ldnmt_fairseq.modules.encoder import DualEncoder, Encoder
from ldnmt_fairseq.modules.feed_forward import FeedForward
from ldnmt_fairseq.modules.fusion import Fusion
from ldnmt_fairseq.modules.layer import DecoderLayer, EncoderLayer, LayerStack
from ldnmt_fairseq.modules.lexical_embedding import LexicalEmbedding
from ldnmt_fairseq.modules.linear import LayerNorm
from ldnmt_fairseq.modules.relative_position_bias import RelativePositionBias
from ldnmt_fairseq.modules.subword_composition import SubwordCompositionEmbedding
from ldnmt_fairseq.text.factors import AUXILIARY_FACTOR


class TransformerFactory:
    """Builds the encoder and the decoder of one model.

    The constructor initializes the parameters that all architectures have, in a fixed order. For
    a given seed, they therefore do not depend on the optional modules that are created later.

    Args:
        config: The architecture's options.
        inputs: The vocabularies and the precision.
        fusion: One of `FUSIONS`, if the decoder also attends to an auxiliary sequence.
        head_gates: Whether to gate the attention heads of all layers.

    Raises:
        InputError: If the sizes in `config` are inconsistent.
    """

    def __init__(
        self,
        config: TaggedTransformerConfig,
        inputs: ModelInputs,
        *,
        fusion: str | None = None,
        head_gates: bool = False,
    ) -> None:
        self._config, self._inputs = config, inputs
        self._fusion, self._head_gates = fusion, head_gates
        self._concatenate_factors = str(config.tag_mode) == "concat"
        self._has_auxiliary_sequence = AUXILIARY_FACTOR in inputs.factor_sizes
        self._encoder_dim = config.encoder_embed_dim
        self._decoder_dim = config.decoder_embed_dim or config.encoder_embed_dim
        self.decoder_head_count = config.decoder_attention_heads or config.encoder_attention_heads
        _validate_model_dim("encoder", self._encoder_dim, config.encoder_attention_heads)
        _validate_model_dim("decoder", self._decoder_dim, self.decoder_head_count)

        self._source_table, self._factor_tables = self._create_source_tables()
        self._encoder_stack = self.create_encoder_stack()
        self._target_table = self._create_target_table()
        self._decoder_stack = self._create_decoder_stack()
        self._copy_attention = self._create_copy_attention()

    def build_encoder(
        self,
        *,
        subword_composition: SubwordCompositionEmbedding | None = None,
        lexical_prior: LexicalEmbedding | None = None,
        convolution: DepthwiseConvolution | None = None,
        position_bias: RelativePositionBias | None = None,
    ) -> Encoder:
        """Assemble an `Encoder` with the given optional modules."""
        return Encoder(
            self._inputs.source_vocabulary,
            self._build_source_embedding(subword_composition),
            self._encoder_stack,
            has_auxiliary_sequence=self._has_auxiliary_sequence,
            lexical_prior=lexical_prior,
            convolution=convolution,
            position_bias=position_bias,
        )

    def build_dual_encoder(
        self, auxiliary_stack: LayerStack | None, prototype_embedding: LexicalEmbedding | None
    ) -> DualEncoder:
        """Assemble a `DualEncoder` with the given optional modules."""
        return DualEncoder(
            self._inputs.source_vocabulary,
            self._build_source_embedding(None),
            self._encoder_stack,
            has_auxiliary_sequence=self._has_auxiliary_sequence,
            auxiliary_stack=auxiliary_stack,
            prototype_embedding=prototype_embedding,
        )

    def build_decoder(
        self,
        *,
        position_bias: RelativePositionBias | None = None,
        coverage_bias: CoverageBias | None = None,
    ) -> Decoder:
        """Assemble a `Decoder` with the given optional modules."""
        embedding = TransformerEmbedding(
            self._target_table,
            {},
            concatenate_factors=self._concatenate_factors,
            dropout=self._config.dropout,
            word_dropout=self._config.word_dropout,
            precision=self._inputs.precision,
        )
        return Decoder(
            self._inputs.target_vocabulary,
            embedding,
            self._decoder_stack,
            copy_attention=self._copy_attention,
            position_bias=position_bias,
            coverage_bias=coverage_bias,
        )

    def create_encoder_stack(self) -> LayerStack:
        """Create newly initialized encoder layers."""
        config, model_dim = self._config, self._encoder_dim
        layers = [
            EncoderLayer(
                self._create_self_attention(model_dim, config.encoder_attention_heads),
                self._create_feed_forward(model_dim, config.encoder_ffn_embed_dim),
                dropout=config.dropout,
                post_norm=config.post_norm,
            )
            for _ in range(config.encoder_layers)
        ]
        return LayerStack(layers, self._create_final_norm(model_dim))

    def create_lexical_embedding(
        self, table: SubwordTable, *, interpolate: bool
    ) -> LexicalEmbedding:
        """Convert `table` to a `LexicalEmbedding` over the decoder's embedding table."""
        self._validate_target_table_dim()
        k = max([1, *map(len, table.values())])
        target_ids, probabilities = [], []
        for symbol in self._inputs.source_vocabulary.symbols:
            translations = table.get(symbol, {})
            padding_count = k - len(translations)
            ids = map(self._inputs.target_vocabulary.index, translations)
            target_ids.append([*ids, *[PAD] * padding_count])
            probabilities.append([*translations.values(), *[0.0] * padding_count])
        return LexicalEmbedding(
            torch.tensor(target_ids),
            torch.tensor(probabilities),
            self._target_table,
            interpolate=interpolate,
        )

    def _create_source_tables(self) -> tuple[nn.Embedding, dict[str, nn.Embedding]]:
        model_dim = token_dim = factor_dim = self._encoder_dim
        factor_sizes = self._inputs.factor_sizes
        if self._concatenate_factors:
            factor_dim = self._config.tag_embed_dim
            token_dim = model_dim - factor_dim * len(factor_sizes)
            if token_dim <= 0:
                raise InputError(
                    f"--encoder-embed-dim ({model_dim}) must exceed --tag-embed-dim "
                    f"({factor_dim}) times the factor count ({len(factor_sizes)})"
                )
        vocabulary_size = self._inputs.source_vocabulary.source_symbol_count
        token_table = create_embedding_table(vocabulary_size, token_dim, model_dim)
        factor_tables = {
            name: create_embedding_table(size, factor_dim, model_dim, padding_id=0)
            for name, size in factor_sizes.items()
        }
        return token_table, factor_tables

    def _create_target_table(self) -> nn.Embedding:
        vocabulary, model_dim = self._inputs.target_vocabulary, self._decoder_dim
        if not self._config.share_all_embeddings:
            return create_embedding_table(len(vocabulary), model_dim, model_dim)
        if self._inputs.source_vocabulary != vocabulary:
            raise InputError(
                "--share-all-embeddings requires a joined dictionary, "
                "but the source and target dictionaries differ"
            )
        if self._source_table.embedding_dim != model_dim:
            raise InputError(
                f"--share-all-embeddings requires --decoder-embed-dim ({model_dim}) to equal "
                f"the source token embedding size ({self._source_table.embedding_dim})"
            )
        return self._source_table

    def _build_source_embedding(
        self, subword_composition: SubwordCompositionEmbedding | None
    ) -> TransformerEmbedding:
        has_target_tokens = self._source_table.num_embeddings < len(self._inputs.source_vocabulary)
        if has_target_tokens:
            self._validate_target_table_dim()
        return TransformerEmbedding(
            self._source_table,
            self._factor_tables,
            concatenate_factors=self._concatenate_factors,
            dropout=self._config.dropout,
            word_dropout=self._config.word_dropout,
            precision=self._inputs.precision,
            target_table=self._target_table if has_target_tokens else None,
            subword_composition=subword_composition,
        )

    def _validate_target_table_dim(self) -> None:
        if self._decoder_dim < self._source_table.embedding_dim:
            raise InputError(
                f"--decoder-embed-dim ({self._decoder_dim}) must be at least the source token "
                f"embedding size ({self._source_table.embedding_dim}), "
                "because the encoder uses the target embeddings"
            )

    def _create_decoder_stack(self) -> LayerStack:
        config, model_dim = self._config, self._decoder_dim
        ffn_dim = config.decoder_ffn_embed_dim or config.encoder_ffn_embed_dim
        layers = [
            DecoderLayer(
                self._create_self_attention(model_dim, self.decoder_head_count),
                self._create_cross_attention(),
                self._create_feed_forward(model_dim, ffn_dim),
                self._create_fusion(),
                dropout=config.dropout,
                post_norm=config.post_norm,
            )
            for _ in range(config.decoder_layers)
        ]
        return LayerStack(layers, self._create_final_norm(model_dim))

    def _create_self_attention(self, model_dim: int, head_count: int) -> SelfAttention:
        gates = self._create_head_gates(model_dim, head_count)
        return SelfAttention(model_dim, head_count, self._config.attention_dropout, gates)

    def _create_cross_attention(self) -> CrossAttention:
        model_dim, head_count = self._decoder_dim, self.decoder_head_count
        gates = self._create_head_gates(model_dim, head_count)
        dropout = self._config.attention_dropout
        return CrossAttention(model_dim, self._encoder_dim, head_count, dropout, gates)

    def _create_head_gates(self, model_dim: int, head_count: int) -> HeadGates | None:
        return HeadGates(model_dim, head_count) if self._head_gates else None

    def _create_feed_forward(self, model_dim: int, ffn_dim: int) -> FeedForward:
        gated = str(self._config.activation_fn) == "swiglu"
        return FeedForward(model_dim, ffn_dim, self._config.activation_dropout, gated=gated)

    def _create_fusion(self) -> Fusion | None:
        if self._fusion is None:
            return None
        gated = self._fusion == "gate"
        return Fusion(self._create_cross_attention(), self._decoder_dim, gated=gated)

    def _create_final_norm(self, model_dim: int) -> nn.Module:
        return nn.Identity() if self._config.post_norm else LayerNorm(model_dim)

    def _create_copy_attention(self) -> CopyAttention | None:
        if not self._config.copy_attention:
            return None
        copies_auxiliary = self._fusion is not None and self._has_auxiliary_sequence
        attention_class = SequenceCopyAttention if copies_auxiliary else CopyAttention
        target_id_offset = self._inputs.source_vocabulary.source_symbol_count
        return attention_class(self._decoder_dim, self._encoder_dim, target_id_offset)


def _validate_model_dim(side: str, model_dim: int, head_count: int) -> None:
    if head_count < 1 or model_dim % head_count or model_dim % 2:
        raise InputError(
            f"--{side}-embed-dim ({model_dim}) must be even and divisible by "
            f"--{side}-attention-heads ({head_count})"
        )
