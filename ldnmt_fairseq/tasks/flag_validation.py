"""Rejecting flags, and keys inside flags, that would have no effect."""

import json
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from fairseq.dataclass.configs import GenerationConfig
from fairseq.utils import split_paths
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import ValidationError

from ldnmt_fairseq.artifacts.checkpoint import validate_checkpoint
from ldnmt_fairseq.errors import InputError, format_suggestion
from ldnmt_fairseq.tasks.flag_rules import FLAG_RULES
from ldnmt_fairseq.tasks.invocation import Command, Invocation
from ldnmt_fairseq.utils.flags import format_flag


def validate_flags(invocation: Invocation) -> None:
    """Raise an `InputError` for the first flag of `invocation` that violates a rule."""
    prefix = "--eval-bleu-args: " if invocation.command is Command.VALIDATION else ""
    for rule in FLAG_RULES:
        for flag in rule.flags.split():
            if invocation.has_flag(flag) and rule.is_violated(invocation):
                reason = rule.reason.format(value=invocation.flags[flag])
                raise InputError(f"{prefix}{flag} {reason}")
    if eval_bleu_args := invocation.flags.get("--eval-bleu-args"):
        search_flags = _parse_search_flags(eval_bleu_args)
        validate_flags(replace(invocation, command=Command.VALIDATION, flags=search_flags))


def parse_mapping(
    flag: str, text: str, parse: Callable[[str], object] = json.loads
) -> dict[str, Any]:
    """Parse the value `text` of a flag that holds a mapping."""
    try:
        mapping = parse(text)
    except ValueError, SyntaxError:
        mapping = None
    if not isinstance(mapping, dict):
        raise InputError(f'{flag} must be a mapping such as {{"name": 1}}, got {text}')
    return mapping


def validate_key(flag: str, key: str, valid_keys: Collection[str]) -> None:
    """Raise an `InputError` unless `key`, from the mapping in `flag`, is in `valid_keys`."""
    if key not in valid_keys:
        raise InputError(f"{flag} has the unknown key {key!r}.{format_suggestion(key, valid_keys)}")


def parse_search_options(eval_bleu_args: str) -> DictConfig:
    """Return the `GenerationConfig` that the value of `--eval-bleu-args` describes."""
    options = parse_mapping("--eval-bleu-args", eval_bleu_args)
    config: DictConfig = OmegaConf.structured(GenerationConfig)
    for key, value in options.items():
        validate_key("--eval-bleu-args", key, list(map(str, config)))
        try:
            config[key] = value
        except ValidationError:
            raise InputError(f"--eval-bleu-args: {value!r} is not valid for {key!r}") from None
    return config


def validate_checkpoint_flags(invocation: Invocation) -> None:
    """Raise an `InputError` for a checkpoint in `--path` or `--lm-path` that cannot be loaded."""
    flags = invocation.flags
    # fairseq derives the names of shards, and reports a missing one.
    if "--path" in flags and not flags.get("--checkpoint-shard-count"):
        suffix = flags.get("--checkpoint-suffix", "")
        for path in split_paths(flags["--path"]):
            validate_checkpoint(Path(path.replace(".pt", f"{suffix}.pt")))
    if "--lm-path" in flags:
        validate_checkpoint(Path(flags["--lm-path"]))


def _parse_search_flags(eval_bleu_args: str) -> dict[str, Any]:
    config, defaults = parse_search_options(eval_bleu_args), vars(GenerationConfig())
    return {format_flag(key): config[key] for key in defaults if config[key] != defaults[key]}
