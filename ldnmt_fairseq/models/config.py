"""The options of the architectures. Those that fairseq also has keep fairseq's names."""

from dataclasses import dataclass
from typing import Any

from fairseq.dataclass import ChoiceEnum, FairseqDataclass

from ldnmt_fairseq.modules.fusion import FUSIONS
from ldnmt_fairseq.utils.config_fields import declare_option

_TAG_MODES: Any = ChoiceEnum(["add", "concat"])
_ACTIVATIONS: Any = ChoiceEnum(["relu", "swiglu"])
_SWITCH_VALUES: Any = ChoiceEnum(["off", "on"])
_FUSIONS: Any = ChoiceEnum(list(FUSIONS))
_FUSION_HELP = "how each decoder layer combines its attention over the two encoders"


@dataclass
class TaggedTransformerConfig(FairseqDataclass):
    encoder_layers: int = declare_option(2, "number of encoder layers", architectural=True)
    encoder_embed_dim: int = declare_option(
        256, "model dimension of the encoder", architectural=True
    )
    encoder_ffn_embed_dim: int = declare_option(
        512, "hidden dimension of the encoder's feed-forward networks", architectural=True
    )
    encoder_attention_heads: int = declare_option(
        4, "number of attention heads in the encoder", architectural=True
    )
    decoder_layers: int = declare_option(2, "number of decoder layers", architectural=True)
    decoder_embed_dim: int | None = declare_option(
        None, "model dimension of the decoder (default: the encoder's)", architectural=True
    )
    decoder_ffn_embed_dim: int | None = declare_option(
        None,
        "hidden dimension of the decoder's feed-forward networks (default: the encoder's)",
        architectural=True,
    )
    decoder_attention_heads: int | None = declare_option(
        None,
        "number of attention heads in the decoder (default: the encoder's)",
        architectural=True,
    )
    activation_fn: _ACTIVATIONS = declare_option(
        "relu", "activation function of the feed-forward networks", architectural=True
    )
    dropout: float = declare_option(0.2, "dropout on embeddings and on each sublayer's output")
    attention_dropout: float = declare_option(0.0, "dropout on attention weights")
    activation_dropout: float = declare_option(0.0, "dropout inside the feed-forward networks")
    word_dropout: float = declare_option(
        0.0, "probability that a token's embedding is zeroed in training"
    )
    post_norm: bool = declare_option(
        False, "apply layer normalization after each sublayer, not before it", architectural=True
    )
    # These three flags of fairseq's Transformer select what this model does by default.
    encoder_normalize_before: bool = declare_option(False, "the default; excludes --post-norm")
    decoder_normalize_before: bool = declare_option(False, "the default; excludes --post-norm")
    share_decoder_input_output_embed: bool = declare_option(False, "accepted; always the case")
    share_all_embeddings: bool = declare_option(
        False, "share the source and target embeddings of a joined dictionary", architectural=True
    )
    copy_attention: bool = declare_option(
        False, "add copy attention over the target words in the source", architectural=True
    )
    tag_mode: _TAG_MODES = declare_option(
        "add",
        "add source factor embeddings to the token embedding, or concatenate them",
        architectural=True,
    )
    tag_embed_dim: int = declare_option(
        16,
        "with --tag-mode concat, the dimensions of --encoder-embed-dim per source factor",
        architectural=True,
    )
    # Models trained on a small corpus emit EOS too early.
    lenpen_scale: float = declare_option(
        1.0,
        "factor on --lenpen in every search; `ldnmt train` tunes it on the dev set",
        tuning_grid=(1.0, 1.5, 2.0, 2.5),
    )
    dictionaries: str | None = declare_option(None, "set by the task: a digest of its dictionaries")


@dataclass
class LexicalTransformerConfig(TaggedTransformerConfig):
    repeat_penalty: float = declare_option(
        1.5, "search penalty in nats for each repetition of a trigram"
    )
    name_penalty: float = declare_option(
        10.0, "penalty in nats for each omitted number or name, and each hallucinated number"
    )
    # From 1.5 on, each step of the grid lengthens the output by about 3%.
    end_penalty: float = declare_option(
        0.0,
        "EOS penalty in nats for long sentences; `ldnmt train` tunes it on the dev set",
        tuning_grid=(0.0, 1.5, 2.25, 3.0, 3.75, 4.5),
    )
    halves: _SWITCH_VALUES = declare_option(
        "off",
        "add to each source subword's embedding those of its two constituents",
        architectural=True,
    )
    neighbours: _SWITCH_VALUES = declare_option(
        "off", "apply a depthwise convolution before each encoder layer", architectural=True
    )
    head_gates: _SWITCH_VALUES = declare_option(
        "off", "gate the output of each attention head per token", architectural=True
    )
    no_distance_bias: bool = declare_option(
        False, "disable the relative position bias of self-attention", architectural=True
    )
    no_prior: bool = declare_option(
        False, "disable the lexical prior in the source embeddings", architectural=True
    )
    no_coverage: bool = declare_option(
        False, "disable the coverage bias of cross-attention", architectural=True
    )


@dataclass
class DualEncoderTransformerConfig(TaggedTransformerConfig):
    fusion: _FUSIONS = declare_option("sum", _FUSION_HELP, architectural=True)
    share_encoders: bool = declare_option(
        False,
        "share the encoder layers between the source and the auxiliary sequence",
        architectural=True,
    )


@dataclass
class SimilarityTransformerConfig(DualEncoderTransformerConfig):
    fusion: _FUSIONS = declare_option("gate", _FUSION_HELP, architectural=True)
    beta: float = declare_option(0.5, "weight of the loss without the auxiliary sequence")
    # On unseen text, a model copies from its word pairs too rarely.
    copy_scale: float = declare_option(
        1.0,
        "scale of --copy-attention in inference; `ldnmt train` tunes it on the dev set",
        tuning_grid=(1.0, 1.3, 1.6),
    )
