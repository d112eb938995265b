"""Rejecting options of the plugin's architectures that would have no effect."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from fairseq.models import MODEL_DATACLASS_REGISTRY

from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.models.config import TaggedTransformerConfig
from ldnmt_fairseq.models.inputs import ModelInputs
from ldnmt_fairseq.utils.flags import format_flag


class _OptionRule(NamedTuple):
    name: str
    reason: str
    """Completes a sentence that begins with the option's flag."""
    is_violated: Callable[[Any, ModelInputs], bool]
    """A function of the model's config and its data."""


def _lacks_target_tokens(inputs: ModelInputs) -> bool:
    return inputs.source_vocabulary.source_symbol_count == len(inputs.source_vocabulary)


_RULES = (
    _OptionRule(
        "tag_embed_dim",
        "has no effect without --tag-mode concat",
        lambda config, _: str(config.tag_mode) != "concat",
    ),
    _OptionRule(
        "tag_mode", "has no effect on data without tags", lambda _, inputs: not inputs.factor_sizes
    ),
    _OptionRule(
        "copy_scale",
        "has no effect without --copy-attention",
        lambda config, _: not config.copy_attention,
    ),
    _OptionRule(
        "copy_attention",
        "has no effect on data whose sources contain no target-language tokens",
        lambda _, inputs: _lacks_target_tokens(inputs),
    ),
    *(
        _OptionRule(
            name,
            "contradicts --post-norm, which --preset paper also sets; remove one of them",
            lambda config, _: config.post_norm,
        )
        for name in ("encoder_normalize_before", "decoder_normalize_before")
    ),
)


def list_changed_options(config: Any) -> list[str]:
    """Return the names of the options in a model's `config` that differ from their defaults."""
    defaults = _get_defaults(config)
    return [name for name, value in defaults.items() if str(getattr(config, name)) != str(value)]


def validate_model_options(
    names: Collection[str], configs: Sequence[Any], inputs: ModelInputs
) -> None:
    """Raise an `InputError` if one of the options `names` has an effect on none of the models.

    Args:
        names: The options that the user has set.
        configs: The config of each member of the ensemble.
        inputs: The models' data.
    """
    for rule in _RULES:
        applicable_configs = [
            config
            for config in configs
            if rule.name in names and rule.name in _get_defaults(config)
        ]
        if applicable_configs and all(
            rule.is_violated(config, inputs) for config in applicable_configs
        ):
            raise InputError(f"{format_flag(rule.name)} {rule.reason}")


def _get_defaults(config: Any) -> dict[str, Any]:
    """Return the default options of a plugin architecture, or none for any other."""
    config_class = MODEL_DATACLASS_REGISTRY.get(getattr(config, "_name", None))
    is_plugin_config = config_class and issubclass(config_class, TaggedTransformerConfig)
    return vars(config_class()) if is_plugin_config else {}
