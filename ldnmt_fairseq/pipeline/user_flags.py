"""The fairseq flags that the user gives to `ldnmt train` or `ldnmt run` after `--`."""

from collections.abc import Sequence
from functools import cache

from fairseq import options
from fairseq.tasks.translation import TranslationTask

from ldnmt_fairseq.artifacts.validation_log import LOSS_METRICS, TRANSLATION_METRICS
from ldnmt_fairseq.errors import InputError, require_choice
from ldnmt_fairseq.tasks.flag_validation import validate_flags
from ldnmt_fairseq.tasks.invocation import Command, Invocation
from ldnmt_fairseq.utils.flags import format_flag, split_flag_values

_CHECKPOINT_METRICS = {*LOSS_METRICS, *TRANSLATION_METRICS, "accuracy"}
_METRIC_FLAG = "--best-checkpoint-metric"
_MAXIMIZE_FLAG = "--maximize-best-checkpoint-metric"
# Resuming and export would not find the checkpoints, or would find those of another run.
_UNSUPPORTED_FLAGS = {
    "--save-dir": "it saves to DIR/checkpoints, which may be a symbolic link",
    "--no-save": "it exports the model from the checkpoints",
    "--checkpoint-suffix": "it finds the checkpoints by their default names",
}


class UserFlags:
    """A list of fairseq flags and its canonical forms.

    Attributes:
        arguments: The flags and values as given.
        canonical_arguments: The same, with each alias (`-a`, `--max-sentences`) replaced by its
            primary flag.
        values: The last value of each primary flag. A switch has an empty value.
    """

    def __init__(self, arguments: Sequence[str]) -> None:
        self.arguments = list(arguments)
        self.canonical_arguments = list(map(expand_alias, arguments))
        self.values = split_flag_values(self.canonical_arguments)

    def validate(self) -> None:
        """Raise `InputError` for flags that fairseq accepts, but `ldnmt train` cannot honor."""
        for flag, reason in _UNSUPPORTED_FLAGS.items():
            if flag in self.values:
                raise InputError(f"`ldnmt train` does not take {flag}: {reason}")
        if (metric := self.values.get(_METRIC_FLAG)) is None:
            return
        require_choice(_METRIC_FLAG, metric, _CHECKPOINT_METRICS)
        if _MAXIMIZE_FLAG in self.values:
            # fairseq-train applies the same rules, but export can run without it.
            flags = {_METRIC_FLAG: metric, _MAXIMIZE_FLAG: True}
            validate_flags(Invocation(Command.TRAIN, flags, has_prepared_data=True))


def expand_alias(argument: str) -> str:
    """Return `argument` with its primary flag if it starts with an alias, otherwise unchanged."""
    primary_flags = _get_primary_flags()
    name, separator, value = argument.partition("=")
    if name in primary_flags:
        return primary_flags[name] + separator + value
    if argument[:2] in primary_flags:  # a short flag with its value attached
        return f"{primary_flags[argument[:2]]}={argument[2:]}"
    return argument


@cache
def _get_primary_flags() -> dict[str, str]:
    parser = options.get_training_parser()
    TranslationTask.add_args(parser)
    # argparse has no public accessor for a parser's actions.
    return {
        alias: primary
        for action in parser._actions
        for alias in action.option_strings
        if alias != (primary := format_flag(action.dest)) and primary in action.option_strings
    }
