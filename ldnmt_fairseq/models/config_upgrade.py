"""Options that the checkpoints of earlier releases lack."""

from omegaconf import DictConfig, open_dict

# The values that reproduce the earlier behavior. Unlike the defaults, they must never change.
_COMMON_OPTIONS = {"activation_fn": "relu", "copy_attention": False}
_LEXICAL_OPTIONS = {"halves": "off", "head_gates": "off", "neighbours": "off"}
_OPTIONS_BY_ARCHITECTURE = {
    "lexical_transformer": _COMMON_OPTIONS | _LEXICAL_OPTIONS,
    "prototype_transformer": _COMMON_OPTIONS,
    "similarity_transformer": _COMMON_OPTIONS,
    "tagged_transformer": _COMMON_OPTIONS,
    "template_transformer": _COMMON_OPTIONS,
}


def upgrade_model_config(config: object) -> None:
    """Add the missing options to a checkpoint's model `config`, in place.

    Call this before `fairseq.models.build_model`, which fills them with the current defaults.
    The configuration of a stock architecture is left unchanged.
    """
    if isinstance(config, DictConfig):
        with open_dict(config):
            for name, value in _OPTIONS_BY_ARCHITECTURE.get(config.get("_name"), {}).items():
                config.setdefault(name, value)
