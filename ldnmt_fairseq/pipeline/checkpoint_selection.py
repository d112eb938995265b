"""Selecting the checkpoints of a training that are exported."""

from argparse import Namespace
from pathlib import Path
from typing import NamedTuple

from ldnmt_fairseq.artifacts.checkpoint import read_checkpoint
from ldnmt_fairseq.artifacts.directories import LAST_CHECKPOINT_FILENAME
from ldnmt_fairseq.errors import InputError

_BEST_CHECKPOINT_FILENAME = "checkpoint_best.pt"
# Relative to the best checkpoint. Averaging with earlier checkpoints lowers the score.
_MIN_AVERAGED_UPDATE_FRACTION = 2 / 3


class _CheckpointInfo(NamedTuple):
    path: Path
    update_count: int
    validation_score: float | None


def select_checkpoints(args: Namespace) -> tuple[Path, list[Path]]:
    """Return the best checkpoint, or the last if none was validated, and those to average."""
    directory = Path(args.save_dir)
    paths = [directory / _BEST_CHECKPOINT_FILENAME, directory / LAST_CHECKPOINT_FILENAME]
    candidates = [_read_checkpoint_info(path) for path in paths if path.exists()]
    if not candidates:
        raise InputError(
            f"{directory} contains neither {_BEST_CHECKPOINT_FILENAME} nor "
            f"{LAST_CHECKPOINT_FILENAME}"
        )
    # Release 0.6.0 kept the highest value of any metric as the best, so the last may be better.
    sign = 1 if args.maximize_best_checkpoint_metric else -1
    best = max(
        (info for info in candidates if info.validation_score is not None),
        key=lambda info: sign * (info.validation_score or 0),
        default=candidates[-1],
    )
    retained_paths = sorted(directory.glob(f"checkpoint.best_{args.best_checkpoint_metric}_*.pt"))
    min_update_count = _MIN_AVERAGED_UPDATE_FRACTION * best.update_count
    retained = map(_read_checkpoint_info, retained_paths)
    return best.path, [info.path for info in retained if info.update_count >= min_update_count]


def _read_checkpoint_info(path: Path) -> _CheckpointInfo:
    checkpoint = read_checkpoint(path)
    update_count = checkpoint["optimizer_history"][-1]["num_updates"]
    return _CheckpointInfo(path, update_count, checkpoint["extra_state"].get("val_loss"))
