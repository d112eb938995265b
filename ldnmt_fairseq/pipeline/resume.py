"""Deciding whether a run can be resumed with the current flags."""

import re
from argparse import Namespace
from collections.abc import Mapping

from ldnmt_fairseq.artifacts.checkpoint import read_checkpoint
from ldnmt_fairseq.artifacts.integrity import read_stored_json
from ldnmt_fairseq.artifacts.run_directory import RunDirectory
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.pipeline.user_flags import UserFlags, expand_alias
from ldnmt_fairseq.utils.flags import split_flag_values
from ldnmt_fairseq.utils.text_io import write_json_lines

_FLAGS_FILENAME = "flags.json"
# Flags for the stopping criteria, the hardware, logging, validation and checkpoint retention.
_MUTABLE_FLAG_PATTERN = re.compile(
    r"--(max-(update|epoch)|stop-time-hours|patience|cpu|precision|fp16|amp|max-tokens-valid"
    r"|save-dir"
    r"|(log|keep|reset|distributed|ddp|tensorboard|wandb|validate|save-interval|no-progress).*)"
)
# Each wraps the optimizer in another class, whose state fairseq does not convert.
_MIXED_PRECISION_OPTIONS = ("amp", "fp16")


def require_continuation(
    run: RunDirectory, exported_flags: UserFlags, user_flags: UserFlags
) -> None:
    """Raise `InputError` unless training with `user_flags` continues the run's exported model."""
    remedy = (
        f"give its flags ({' '.join(exported_flags.arguments) or 'none'}); to start again, "
        f"move or delete both {run.model_path} and {run.checkpoints_path}"
    )
    if not run.last_checkpoint_path.exists():
        raise InputError(
            f"{run.model_path} cannot be trained further without {run.last_checkpoint_path}, "
            f"and is kept; {remedy}"
        )
    flag = _find_changed_flag(exported_flags.values, user_flags.values)
    if flag and "--reset-optimizer" not in user_flags.values:
        raise InputError(f"{run.model_path} was trained with another {flag}; {remedy}")


def needs_training(run: RunDirectory, args: Namespace, user_flags: UserFlags) -> bool:
    """Record `user_flags`, and return whether the last checkpoint is below the limits in `args`.

    Raises:
        InputError: If the last checkpoint cannot be resumed with these flags.
    """
    update_count = elapsed_hours = 0.0
    if run.last_checkpoint_path.exists() and not args.reset_optimizer:
        checkpoint = read_checkpoint(run.last_checkpoint_path)
        update_count = checkpoint["optimizer_history"][-1]["num_updates"]
        elapsed_hours = checkpoint["extra_state"]["previous_training_time"] / 3600
        if flag := _find_flag_changed_since_checkpoint(run, user_flags):
            raise _build_resume_error(run, f"was trained with another {flag}")
        for name in _MIXED_PRECISION_OPTIONS:
            if (was_enabled := checkpoint["cfg"]["common"][name]) != getattr(args, name):
                setting = f"{'with' if was_enabled else 'without'} --{name}"
                raise _build_resume_error(
                    run, f"was trained {setting}, and can only be resumed that way"
                )
        if update_count > args.max_update:
            raise _build_resume_error(run, f"has had {update_count} updates already")
    run.checkpoints_path.mkdir(parents=True, exist_ok=True)
    write_json_lines(run.checkpoints_path / _FLAGS_FILENAME, [user_flags.values])
    has_time_left = not args.stop_time_hours or elapsed_hours <= args.stop_time_hours
    return update_count < args.max_update and has_time_left


def _find_flag_changed_since_checkpoint(run: RunDirectory, user_flags: UserFlags) -> str | None:
    if not (path := run.checkpoints_path / _FLAGS_FILENAME).exists():
        return None
    recorded_values = read_stored_json(path, dict[str, str])
    # Release 0.6.0 recorded the flags without expanding aliases.
    if not _find_changed_flag(recorded_values, split_flag_values(user_flags.arguments)):
        return None
    canonical_values = {expand_alias(flag): value for flag, value in recorded_values.items()}
    return _find_changed_flag(canonical_values, user_flags.values)


def _find_changed_flag(old_values: Mapping[str, str], new_values: Mapping[str, str]) -> str | None:
    for flag in sorted(old_values.keys() | new_values.keys()):
        is_changed = old_values.get(flag) != new_values.get(flag)
        if is_changed and not _MUTABLE_FLAG_PATTERN.fullmatch(flag):
            return flag
    return None


def _build_resume_error(run: RunDirectory, reason: str) -> InputError:
    return InputError(
        f"{run.checkpoints_path} {reason}; to start again, delete {run.checkpoints_path}, "
        "and move or delete any exported model"
    )
