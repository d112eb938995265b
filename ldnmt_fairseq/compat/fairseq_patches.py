"""Process-wide changes that fairseq's commands need. Each function is idempotent."""

import argparse
import shutil
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from fairseq import checkpoint_utils
from fairseq.distributed import utils as distributed_utils

from ldnmt_fairseq.utils.filesystem import replace_atomically

# Stock models store their options as a `Namespace`, and `--eval-bleu` stores NumPy counts.
# None of these types runs code when it is unpickled.
_CHECKPOINT_TYPES: list[Any] = [
    argparse.Namespace,
    np.ndarray,
    np.dtype,
    np.zeros(0).__reduce__()[0],
    np.float64(0).__reduce__()[0],
    type(np.dtype(np.int64)),
    type(np.dtype(np.float64)),
]
_ALLOWLIST_LOCK = threading.Lock()


def allow_checkpoint_types() -> None:
    """Add the types in stock fairseq checkpoints to the allowlist of `torch.load`."""
    torch.serialization.add_safe_globals(_CHECKPOINT_TYPES)


@contextmanager
def allow_checkpoint_types_temporarily() -> Iterator[None]:
    """Like `allow_checkpoint_types`, but restore the allowlist on exit."""
    with _ALLOWLIST_LOCK:
        # `safe_globals` removes its arguments on exit, even those that were already allowed.
        allowed_types = torch.serialization.get_safe_globals()
        new_types = [item for item in _CHECKPOINT_TYPES if item not in allowed_types]
        with torch.serialization.safe_globals(new_types):
            yield


def suppress_dependency_warnings() -> None:
    """Filter the warnings that fairseq's commands cause and that users cannot act on.

    fairseq requests pinned memory even without a GPU, and calls deprecated torch and Hydra APIs.
    """
    warnings.filterwarnings("ignore", message=".*'pin_memory' argument is set as true")
    warnings.filterwarnings("ignore", message=r"`torch\.cuda\.amp\.", module="fairseq")
    warnings.filterwarnings("ignore", category=UserWarning, module=r"hydra\.")
    warnings.filterwarnings("ignore", message=r"\s*'.*' is validated against ConfigStore schema")


def apply_training_patches() -> None:
    """Make fairseq copy checkpoints atomically and resume distributed training."""
    # A spawned worker imports the plugin before fairseq imports `--user-dir`.
    suppress_dependency_warnings()
    checkpoint_utils.PathManager.copy = staticmethod(_copy_atomically)
    distributed_utils._broadcast_object_slow = _broadcast_object


def _copy_atomically(src_path: str, dst_path: str, overwrite: bool = False) -> bool:
    """fairseq saves one checkpoint atomically, but overwrites the last and the best in place."""
    with replace_atomically(Path(dst_path)) as staging_path:
        shutil.copyfile(src_path, staging_path)
    return True


def _broadcast_object(value: object, src_rank: int, group: Any, device: torch.device) -> object:
    """fairseq broadcasts a checkpoint's options through `torch.load`, which rejects their type.

    Unpickling them is safe: `src_rank` has read them with the restricted loader.
    """
    objects = [value]
    torch.distributed.broadcast_object_list(objects, src_rank, group, device)
    return objects[0]
