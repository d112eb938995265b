"""The architectures with a second encoder, which differ in its input and in their defaults."""

from dataclasses import replace
from typing import Self

from fairseq.models import register_model
from omegaconf import DictConfig
from torch import Tensor

from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.models.config import DualEncoderTransformerConfig, SimilarityTransformerConfig
from ldnmt_fairseq.models.factory import TransformerFactory
from ldnmt_fairseq.models.inputs import ModelInputs
from ldnmt_fairseq.models.tagged_transformer import LossOutput, TaggedTransformer
from ldnmt_fairseq.modules.copy_attention import SequenceCopyAttention
from ldnmt_fairseq.modules.decoder import Decoder
from ldnmt_fairseq.modules.encoder import Encoder
from ldnmt_fairseq.modules.encoder_output import EncoderOutput
from ldnmt_fairseq.modules.lexical_embedding import LexicalEmbedding
from ldnmt_fairseq.text.factors import AUXILIARY_FACTOR


class DualEncoderTransformer(TaggedTransformer):
    """A Transformer whose decoder layers attend to the source and to an auxiliary sequence."""

    @classmethod
    def from_config(cls, config: DualEncoderTransformerConfig, inputs: ModelInputs) -> Self:
        factory = TransformerFactory(config, inputs, fusion=str(config.fusion))
        prototype_embedding = cls._create_prototype_embedding(factory, inputs)
        if prototype_embedding is None and AUXILIARY_FACTOR not in inputs.factor_sizes:
            raise InputError(
                "this architecture requires an auxiliary sequence, which the data lacks; "
                "prepare it with --system template or similarity"
            )
        auxiliary_stack = None if config.share_encoders else factory.create_encoder_stack()
        encoder = factory.build_dual_encoder(auxiliary_stack, prototype_embedding)
        return cls(encoder, factory.build_decoder(), config)

    @classmethod
    def _create_prototype_embedding(
        cls, factory: TransformerFactory, inputs: ModelInputs
    ) -> LexicalEmbedding | None:
        """Override this to derive the auxiliary sequence from the source."""
        return None


@register_model("template_transformer", dataclass=DualEncoderTransformerConfig)
class TemplateTransformer(DualEncoderTransformer):
    """The auxiliary sequence is a retrieved target-language template."""


@register_model("prototype_transformer", dataclass=DualEncoderTransformerConfig)
class PrototypeTransformer(DualEncoderTransformer):
    """The auxiliary sequence is a soft prototype: the expected translation of each source token."""

    @classmethod
    def _create_prototype_embedding(
        cls, factory: TransformerFactory, inputs: ModelInputs
    ) -> LexicalEmbedding:
        if inputs.prototype_table is None:
            raise InputError(
                "--arch prototype_transformer requires data prepared with --system soft-prototype"
            )
        return factory.create_lexical_embedding(inputs.prototype_table, interpolate=True)


@register_model("similarity_transformer", dataclass=SimilarityTransformerConfig)
class SimilarityTransformer(DualEncoderTransformer):
    """The auxiliary sequence lists cognate pairs. A second loss term, weighted `beta`, omits it."""

    def __init__(
        self, encoder: Encoder, decoder: Decoder, config: SimilarityTransformerConfig
    ) -> None:
        if not 0 <= config.beta <= 1:
            raise InputError(f"--beta must be from 0 to 1, got {config.beta}")
        super().__init__(encoder, decoder, config)
        self.beta = config.beta
        self._copy_scale = config.copy_scale

    def prepare_for_inference_(self, cfg: DictConfig) -> None:
        super().prepare_for_inference_(cfg)
        if isinstance(self.decoder.copier, SequenceCopyAttention):
            self.decoder.copier.set_copy_scale(self._copy_scale)

    def _compute_loss(
        self,
        encoder_output: EncoderOutput,
        prev_output_tokens: Tensor,
        target: Tensor,
        label_smoothing: float,
    ) -> LossOutput:
        output = super()._compute_loss(encoder_output, prev_output_tokens, target, label_smoothing)
        if not self.beta:
            return output
        source_only_loss, *_ = super()._compute_loss(
            replace(encoder_output, auxiliary=None), prev_output_tokens, target, label_smoothing
        )
        return output._replace(loss=self.beta * source_only_loss + (1 - self.beta) * output.loss)
