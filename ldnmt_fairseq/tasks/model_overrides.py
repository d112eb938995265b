"""Applying and validating `--model-overrides`."""

import ast
from argparse import Namespace
from dataclasses import fields

from fairseq.models import MODEL_DATACLASS_REGISTRY
from omegaconf import DictConfig, open_dict

from ldnmt_fairseq.models.inputs import ModelInputs
from ldnmt_fairseq.tasks.flag_validation import parse_mapping, validate_key
from ldnmt_fairseq.tasks.invocation import Invocation
from ldnmt_fairseq.tasks.model_options import validate_model_options


class ModelOverrides:
    """Completes `--model-overrides`, which in fairseq skips the keys that a checkpoint lacks."""

    def __init__(self, invocation: Invocation | None) -> None:
        text = invocation.flags.get("--model-overrides", "{}") if invocation else "{}"
        overrides = parse_mapping("--model-overrides", text, ast.literal_eval)
        self._overrides = overrides.pop("model", {}) | overrides
        self._option_names: set[str] = set()
        self._configs: list[DictConfig] = []

    def apply_to_config(self, model_config: DictConfig | Namespace) -> None:
        """Set the options that the architecture has, including those newer than the checkpoint."""
        if not self._overrides:
            return
        if isinstance(model_config, Namespace):  # fairseq has set every key on it
            self._option_names.update(vars(model_config))
            return
        config_class = MODEL_DATACLASS_REGISTRY.get(model_config._name)
        names = {field.name for field in fields(config_class)} if config_class else {*model_config}
        self._option_names.update(map(str, names))
        with open_dict(model_config):
            model_config.update(
                {key: self._overrides[key] for key in self._overrides.keys() & names}
            )
        self._configs.append(model_config)

    def validate_keys(self, inputs: ModelInputs) -> None:
        """Raise an `InputError` for a key that has no effect on any model of the ensemble."""
        for key in self._overrides:
            validate_key("--model-overrides", key, self._option_names)
        validate_model_options(self._overrides, self._configs, inputs)
