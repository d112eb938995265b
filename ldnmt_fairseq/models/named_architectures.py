"""`--arch NAME_paper`: each paper's model, as defaults for the options of the architecture NAME."""

from argparse import Namespace
from collections.abc import Mapping
from functools import partial

from fairseq.models import register_model_architecture

from ldnmt_fairseq.errors import InputError

# The modifier-symmetry paper's "vanilla Transformer". It states no head count. The other papers
# state no sizes at all, so their models have these too.
_BACKBONE_OPTIONS: dict[str, object] = {
    "encoder_layers": 2,
    "decoder_layers": 2,
    "encoder_embed_dim": 256,
    "encoder_ffn_embed_dim": 512,
    "encoder_attention_heads": 4,
    "dropout": 0.1,
    "post_norm": True,
}
_OPTIONS_BY_ARCHITECTURE: dict[str, Mapping[str, object]] = {
    "tagged_transformer": _BACKBONE_OPTIONS,
    "template_transformer": _BACKBONE_OPTIONS | {"fusion": "sum"},
    "prototype_transformer": _BACKBONE_OPTIONS | {"fusion": "sum"},
    "similarity_transformer": _BACKBONE_OPTIONS | {"fusion": "gate", "beta": 0.5},
}


def register_paper_architectures() -> None:
    """Register the names with fairseq, which must already know their base architectures."""
    for architecture, defaults in _OPTIONS_BY_ARCHITECTURE.items():
        register = register_model_architecture(architecture, f"{architecture}_paper")
        register(partial(_apply_defaults, architecture, defaults))


def _apply_defaults(architecture: str, defaults: Mapping[str, object], args: object) -> None:
    if not isinstance(args, Namespace):  # Hydra has already filled in the dataclass's defaults
        raise InputError(
            f"{architecture}_paper is a value of --arch; with Hydra, use preset=paper and "
            f"model._name={architecture}"
        )
    vars(args).update({**defaults, **vars(args)})
    # fairseq validates and upgrades the options only of a name that has its own dataclass.
    args.arch = architecture
