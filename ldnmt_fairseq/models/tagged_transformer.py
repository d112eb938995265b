"""`--arch tagged_transformer`: a Transformer with source factors, and the base of all models."""

import re
from importlib import import_module
from typing import Any, NamedTuple, Self

import torch
from fairseq.models import FairseqEncoderDecoderModel, register_model
from fairseq.tasks import FairseqTask
from omegaconf import DictConfig
from torch import Tensor

from ldnmt_fairseq.data.vocabulary import PAD
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.models.config import TaggedTransformerConfig
from ldnmt_fairseq.models.factory import TransformerFactory
from ldnmt_fairseq.models.inputs import ModelInputs
from ldnmt_fairseq.modules.decoder import Decoder
from ldnmt_fairseq.modules.dropout import Dropout
from ldnmt_fairseq.modules.encoder import Encoder
from ldnmt_fairseq.modules.encoder_output import EncoderOutput
from ldnmt_fairseq.modules.linear import Linear
from ldnmt_fairseq.ops.cross_entropy import compute_linear_cross_entropy
from ldnmt_fairseq.ops.precision import select_compute_dtype, select_inference_precision
from ldnmt_fairseq.text.factors import AUXILIARY_FACTOR


class LossOutput(NamedTuple):
    """Sums over the target tokens of a batch."""

    loss: Tensor
    nll_loss: Tensor
    gate_sum: Tensor | None
    """The sum of `DecoderOutput.gate_values`, if the model has gated fusion."""


@register_model("tagged_transformer", dataclass=TaggedTransformerConfig)
class TaggedTransformer(FairseqEncoderDecoderModel):
    encoder: Encoder
    decoder: Decoder
    beta = 0.0
    """The weight of the loss term that is computed without the auxiliary sequence."""

    def __init__(self, encoder: Encoder, decoder: Decoder, config: TaggedTransformerConfig) -> None:
        super().__init__(encoder, decoder)
        self.lenpen_scale = config.lenpen_scale

    @classmethod
    def build_model(cls, cfg: TaggedTransformerConfig, task: FairseqTask) -> Self:
        if not hasattr(task, "model_inputs"):
            raise InputError("this architecture requires --task tagged_translation")
        return cls.from_config(cfg, task.model_inputs)

    @classmethod
    def from_pretrained(cls, *args: Any, **kwargs: Any) -> Any:
        """As in fairseq, but first register the task, which fairseq looks up by its stored name."""
        import_module("ldnmt_fairseq.tasks")
        return super().from_pretrained(*args, **kwargs)

    @classmethod
    def from_config(cls, config: Any, inputs: ModelInputs) -> Self:
        """Build a randomly initialized model. `config` is the dataclass registered for `cls`."""
        factory = TransformerFactory(config, inputs)
        return cls(factory.build_encoder(), factory.build_decoder(), config)

    def forward(
        self,
        src_tokens: Tensor,
        src_lengths: Tensor,
        prev_output_tokens: Tensor,
        target: Tensor | None = None,
        label_smoothing: float = 0.0,
    ) -> tuple[Tensor, Any] | LossOutput:
        """Return fairseq's decoder output or, given the `[batch, length]` `target`, the loss."""
        encoder_output = self.encoder(src_tokens, src_lengths)
        if target is None:
            return self.decoder(prev_output_tokens, encoder_output)
        return self._compute_loss(encoder_output, prev_output_tokens, target, label_smoothing)

    def prepare_for_inference_(self, cfg: DictConfig) -> None:
        """Cast and pack the weights once, which training does at every use. It is idempotent."""
        super().prepare_for_inference_(cfg)
        output_weight = self.decoder.embedding.words.weight
        precision = select_inference_precision(output_weight, self.decoder.embedding.precision)
        self.decoder.configure_inference(
            precision, need_attention_weights=bool(cfg.generation.print_alignment)
        )
        for module in self.modules():
            if isinstance(module, Linear):
                module.pack_weights(precision)
            elif isinstance(module, Dropout):
                module.train(cfg.generation.retain_dropout)
        dtype = select_compute_dtype(output_weight, precision)
        for component in (self.encoder, self.decoder):
            component.embedding.precision = precision
            for module in component.children():
                if module is not component.embedding:
                    module.to(dtype)

    def upgrade_state_dict(self, state_dict: dict[str, Tensor]) -> None:
        """Add the tables that an ensemble member lacks, and report the first mismatched shape.

        Raises:
            InputError: If `state_dict` does not match this model. torch would list every tensor.
        """
        has_auxiliary_table = any(f".of_{AUXILIARY_FACTOR}." in name for name in state_dict)
        if self.encoder.has_auxiliary_sequence and not has_auxiliary_table:
            # A baseline in an ensemble with a dual-encoder model. Zero embeddings have no effect.
            factor_tables = self.encoder.embedding.tags.state_dict(prefix="encoder.embedding.tags.")
            for name, table in factor_tables.items():
                state_dict.setdefault(name, torch.zeros_like(table))
        model_shapes, checkpoint_shapes = (
            {name: list(tensor.shape) for name, tensor in tensors.items()}
            for tensors in (self.state_dict(), state_dict)
        )
        for name in sorted(model_shapes.keys() | checkpoint_shapes.keys()):
            if model_shapes.get(name) != checkpoint_shapes.get(name):
                description = re.sub(r".*\.tags\.of_(\w+).*", r"source factor \1", name)
                raise InputError(
                    "the checkpoint was trained on other data or with other sizes: "
                    f"{description} is {checkpoint_shapes.get(name, 'absent')} in the checkpoint "
                    f"and {model_shapes.get(name, 'absent')} in the model"
                )

    def _compute_loss(
        self,
        encoder_output: EncoderOutput,
        prev_output_tokens: Tensor,
        target: Tensor,
        label_smoothing: float,
    ) -> LossOutput:
        output = self.decoder.decode_sequence(prev_output_tokens, encoder_output)
        target_ids = output.layout.to_rows(target, PAD)
        loss, nll_loss = compute_linear_cross_entropy(
            output.hidden_states,
            self.decoder.embedding.words.weight,
            target_ids,
            label_smoothing,
            PAD,
        )
        if (gate_values := output.gate_values) is None:
            return LossOutput(loss, nll_loss, None)
        return LossOutput(loss, nll_loss, (gate_values * (target_ids != PAD)).sum())
