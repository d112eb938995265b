"""Reading, averaging and writing fairseq checkpoints."""

import io
import pickle
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from ldnmt_fairseq.artifacts.integrity import build_damage_error, require_stored_file
from ldnmt_fairseq.compat.fairseq_patches import allow_checkpoint_types_temporarily
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.utils.filesystem import replace_atomically

type Checkpoint = dict[str, Any]

OPTIMIZER_STATE_KEY = "last_optimizer_state"


def read_checkpoint(path: Path, device: str = "cpu") -> Checkpoint:
    """Load a checkpoint with torch's restricted loader, which runs no code.

    With `device="meta"`, tensors have their shapes but their values are not read.
    """
    return _load_checkpoint(path, device, config_keys={"cfg"})


def validate_checkpoint(path: Path) -> None:
    """Raise an `InputError` unless fairseq can load `path`. The weights are not read."""
    # fairseq converts the `args` of checkpoints from before its version 0.10.
    _load_checkpoint(path, "meta", config_keys={"cfg", "args"})


def _load_checkpoint(path: Path, device: str, config_keys: set[str]) -> Checkpoint:
    require_stored_file(path)
    try:
        with allow_checkpoint_types_temporarily():
            checkpoint = torch.load(path, map_location=device, weights_only=True)
    except pickle.UnpicklingError:
        if not zipfile.is_zipfile(path):
            raise build_damage_error(path, "expected a checkpoint in torch's zip format") from None
        raise InputError(
            f"{path} contains objects other than weights and options, and is not loaded"
        ) from None
    # torch's unpickler raises LookupError and ValueError for bytes that are not a pickle.
    except OSError, EOFError, RuntimeError, LookupError, ValueError:
        raise build_damage_error(path, "the checkpoint is truncated or corrupt") from None
    if not (isinstance(checkpoint, dict) and "model" in checkpoint and config_keys & {*checkpoint}):
        raise InputError(f"{path} is not a fairseq checkpoint")
    return checkpoint


def average_checkpoints(paths: Sequence[Path]) -> Checkpoint:
    """Return the first checkpoint with the mean weights of all, in fp32, and no optimizer state."""
    checkpoint = read_checkpoint(paths[0])
    checkpoint.pop(OPTIMIZER_STATE_KEY, None)
    sums = {key: weight.double() for key, weight in checkpoint["model"].items()}
    for path in paths[1:]:
        weights = read_checkpoint(path)["model"]
        if _get_shapes(weights) != _get_shapes(sums):
            raise InputError(f"{path} and {paths[0]} are not checkpoints of one architecture")
        sums = {key: sums[key] + weights[key] for key in sums}
    checkpoint["model"] = {key: (total / len(paths)).float() for key, total in sums.items()}
    return checkpoint


def write_checkpoint(checkpoint: Checkpoint, path: Path) -> None:
    """Replace `path` atomically."""
    # Serialize in memory, because torch reports a full disk as an unspecific `RuntimeError`.
    torch.save(checkpoint, content := io.BytesIO())
    with replace_atomically(path) as staging_path:
        staging_path.write_bytes(content.getbuffer())


def _get_shapes(weights: dict[str, torch.Tensor]) -> dict[str, torch.Size]:
    return {key: weight.shape for key, weight in weights.items()}
