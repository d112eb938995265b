"""Which fairseq command is running, and which of its flags differ from their defaults."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from enum import Enum
from typing import Any

from fairseq.dataclass.configs import FairseqConfig
from fairseq.models import BaseFairseqModel
from fairseq.optim.lr_scheduler.fixed_schedule import FixedLRScheduleConfig
from fairseq.registry import REGISTRIES
from fairseq.scoring.bleu import BleuConfig

from ldnmt_fairseq.compat.private_apis import get_run_option
from ldnmt_fairseq.data.directory import DatasetDirectory, FairseqDirectory
from ldnmt_fairseq.tasks.config import TaggedTranslationConfig
from ldnmt_fairseq.utils.flags import format_flag

CONFIG_GROUPS: dict[str, Any] = {
    **{group.name: group.type for group in fields(FairseqConfig) if is_dataclass(group.type)},
    "task": TaggedTranslationConfig,
    # Every command's parser has the flags of the default scheduler and the default scorer.
    "lr_scheduler": FixedLRScheduleConfig,
    "scoring": BleuConfig,
}
"""The dataclass that declares each group of fairseq's config."""

COMPONENT_DEFAULTS: dict[str, tuple[str, str | None]] = {
    **{name: (name, registry["default"]) for name, registry in REGISTRIES.items()},
    "arch": ("model", "wav2vec2"),  # fairseq-generate's placeholder
}
"""For each option that selects a registered component: its config group and its default."""


class Command(Enum):
    TRAIN = "fairseq-train"
    GENERATE = "fairseq-generate"
    INTERACTIVE = "fairseq-interactive"
    VALIDATION = "validation"
    """The search inside fairseq-train, which `--eval-bleu-args` configures."""


@dataclass(frozen=True)
class Invocation:
    """A command and its flags.

    Attributes:
        command: The running command.
        flags: The value of each flag that differs from its default, keyed as in `--max-tokens`.
        has_prepared_data: Whether the data is from `ldnmt prepare`, not `fairseq-preprocess`.
        has_source_factors: Whether the data has source factors.
        models: Empty until the command has built its models.
    """

    command: Command
    flags: Mapping[str, Any]
    has_prepared_data: bool
    has_source_factors: bool = False
    models: Sequence[BaseFairseqModel] = ()

    def has_flag(self, *flags: str) -> bool:
        """Return whether any of `flags` is set."""
        return any(flag in self.flags for flag in flags)


def read_invocation(task_config: object, directory: FairseqDirectory) -> Invocation | None:
    """Describe the command whose config contains `task_config`, and whose data is `directory`.

    Returns:
        None if `task_config` is not part of a command's config.
    """
    if get_run_option(task_config, "common") is None:
        return None
    if get_run_option(task_config, "common_eval.path") is None:
        command = Command.TRAIN
    elif get_run_option(task_config, "interactive.buffer_size"):  # that command raises 0 to 1
        command = Command.INTERACTIVE
    else:
        command = Command.GENERATE
    flags = {
        format_flag(name): value
        for name, value, default in _iterate_options(task_config)
        if value is not None and value != default
    }
    return Invocation(
        command, flags, isinstance(directory, DatasetDirectory), bool(directory.factor_vocabularies)
    )


def _iterate_options(task_config: object) -> Iterator[tuple[str, Any, Any]]:
    """Yield the name, the value and the default of each option."""
    for group, config_class in CONFIG_GROUPS.items():
        config = get_run_option(task_config, group)
        for name, default in vars(config_class()).items():
            if isinstance(default, str) and default.startswith("${"):  # an interpolation
                yield name, getattr(config, name, None), get_run_option(task_config, default[2:-1])
            elif name != "_name":
                yield name, getattr(config, name, None), default
    for name, (group, default) in COMPONENT_DEFAULTS.items():
        # A component without a dataclass is stored as a Namespace or as its name.
        config = get_run_option(task_config, group)
        yield name, getattr(config, "_name", config), default
