"""`--arch lexical_transformer`: a Transformer guided by a subword translation table."""

from typing import Self

import torch
from fairseq.models import register_model
from torch import Tensor

from ldnmt_fairseq.data.source_tensor import ensure_factor_dimension
from ldnmt_fairseq.data.vocabulary import PAD, Vocabulary
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.models.config import LexicalTransformerConfig
from ldnmt_fairseq.models.factory import TransformerFactory
from ldnmt_fairseq.models.inputs import ModelInputs
from ldnmt_fairseq.models.tagged_transformer import TaggedTransformer
from ldnmt_fairseq.modules.coverage_bias import CoverageBias
from ldnmt_fairseq.modules.decoder import Decoder
from ldnmt_fairseq.modules.depthwise_convolution import DepthwiseConvolution
from ldnmt_fairseq.modules.encoder import Encoder
from ldnmt_fairseq.modules.lexical_embedding import LexicalEmbedding
from ldnmt_fairseq.modules.relative_position_bias import RelativePositionBias
from ldnmt_fairseq.modules.subword_composition import SubwordCompositionEmbedding
from ldnmt_fairseq.text.subword_tokenizer import SPACE_MARKER, TARGET_PREFIX

_MIN_CANDIDATE_PROBABILITY = 0.1
# Word segmenters split some numbers at these characters, which then are source-language tokens.
_NUMBER_SEPARATORS = frozenset(".,:")


@register_model("lexical_transformer", dataclass=LexicalTransformerConfig)
class LexicalTransformer(TaggedTransformer):
    def __init__(
        self,
        encoder: Encoder,
        decoder: Decoder,
        config: LexicalTransformerConfig,
        lexicon: LexicalEmbedding,
    ) -> None:
        super().__init__(encoder, decoder, config)
        self.name_penalty = config.name_penalty
        self.repeat_penalty = config.repeat_penalty
        self.end_penalty = config.end_penalty
        vocabularies = encoder.dictionary, decoder.dictionary
        self.register_buffer("_copyable_ids", _map_copyable_ids(*vocabularies), persistent=False)
        candidate_ids = _map_candidate_ids(*vocabularies, lexicon)
        self.register_buffer("_candidate_ids", candidate_ids, persistent=False)

    @classmethod
    def from_config(cls, config: LexicalTransformerConfig, inputs: ModelInputs) -> Self:
        if inputs.lexical_table is None:
            raise InputError("--arch lexical_transformer requires data prepared with --system best")
        factory = TransformerFactory(config, inputs, head_gates=str(config.head_gates) == "on")
        target_symbols = inputs.target_vocabulary.symbols[inputs.target_vocabulary.nspecial :]
        identity_table = {TARGET_PREFIX + symbol: {symbol: 1.0} for symbol in target_symbols}
        lexicon = factory.create_lexical_embedding(
            {**inputs.lexical_table, **identity_table}, interpolate=False
        )
        subword_composition = convolution = coverage_bias = None
        encoder_position_bias = decoder_position_bias = None
        if str(config.halves) == "on":
            constituent_ids = torch.tensor(inputs.source_vocabulary.find_subword_splits())
            subword_composition = SubwordCompositionEmbedding(constituent_ids)
        if str(config.neighbours) == "on":
            convolution = DepthwiseConvolution(config.encoder_layers, config.encoder_embed_dim)
        if not config.no_distance_bias:
            encoder_position_bias = RelativePositionBias(config.encoder_attention_heads)
            decoder_position_bias = RelativePositionBias(factory.decoder_head_count)
        if not config.no_coverage:
            coverage_bias = CoverageBias(lexicon, config.decoder_layers, factory.decoder_head_count)
        encoder = factory.build_encoder(
            subword_composition=subword_composition,
            lexical_prior=None if config.no_prior else lexicon,
            convolution=convolution,
            position_bias=encoder_position_bias,
        )
        decoder = factory.build_decoder(
            position_bias=decoder_position_bias, coverage_bias=coverage_bias
        )
        return cls(encoder, decoder, config, lexicon)

    def get_copyable_token_ids(self, src_tokens: Tensor) -> Tensor:
        """Return each source token's target id, or -1 if it is not copyable: `[batch, length]`."""
        return self._copyable_ids[ensure_factor_dimension(src_tokens)[..., 0]]

    def get_candidate_token_ids(self, src_tokens: Tensor) -> Tensor:
        """Return the target ids that copy, spell or likely translate a source token.

        The result has shape `[batch, candidates]`, with duplicates and padding.
        """
        return self._candidate_ids[ensure_factor_dimension(src_tokens)[..., 0]].flatten(1)


def _map_copyable_ids(source: Vocabulary, target: Vocabulary) -> Tensor:
    target_ids = torch.arange(len(source)) - source.source_symbol_count
    target_ids[target_ids < target.nspecial] = -1
    for separator in _NUMBER_SEPARATORS & source.indices.keys() & target.indices.keys():
        target_ids[source.index(separator)] = target.index(separator)
    return target_ids


def _map_candidate_ids(source: Vocabulary, target: Vocabulary, lexicon: LexicalEmbedding) -> Tensor:
    is_unlikely = lexicon.probabilities < _MIN_CANDIDATE_PROBABILITY
    same_spelling_ids = [[target.index(symbol.lstrip(SPACE_MARKER))] for symbol in source.symbols]
    translation_ids = lexicon.target_ids.masked_fill(is_unlikely, PAD)
    return torch.cat([translation_ids, torch.tensor(same_spelling_ids)], 1)
