"""The output of `ldnmt average`, which a later call can recognize and replace."""

from collections.abc import Sequence
from pathlib import Path

from ldnmt_fairseq.artifacts.checkpoint import (
    OPTIMIZER_STATE_KEY,
    Checkpoint,
    average_checkpoints,
    read_checkpoint,
)
from ldnmt_fairseq.errors import InputError

_INPUT_NAMES_KEY = "averaged_checkpoints"


def build_averaged_checkpoint(paths: Sequence[Path]) -> Checkpoint:
    """Average the checkpoints at `paths`, and record their file names in the result."""
    return average_checkpoints(paths) | {_INPUT_NAMES_KEY: [path.name for path in paths]}


def is_averaged_checkpoint(path: Path, inputs: Sequence[Path]) -> bool:
    """Return whether `ldnmt average` wrote `path`.

    Release 0.6.0 recorded no file names. Its averages are recognized if they have the save
    directory of `inputs`, but unlike `inputs` no optimizer state.
    """
    try:
        checkpoint = read_checkpoint(path, device="meta")
    except InputError:
        return False
    if _INPUT_NAMES_KEY in checkpoint:
        return True
    first_input = read_checkpoint(inputs[0], device="meta")
    return (
        OPTIMIZER_STATE_KEY in first_input
        and OPTIMIZER_STATE_KEY not in checkpoint
        and _get_save_directory(checkpoint) == _get_save_directory(first_input)
    )


def _get_save_directory(checkpoint: Checkpoint) -> str | None:
    return (checkpoint["cfg"] or {}).get("checkpoint", {}).get("save_dir")
