"""A training's `--save-dir`, and its lock."""

from contextlib import ExitStack
from pathlib import Path

from ldnmt_fairseq.artifacts.directories import LAST_CHECKPOINT_FILENAME
from ldnmt_fairseq.compat.private_apis import get_run_option
from ldnmt_fairseq.utils.filesystem import lock_directory


class SaveDirectory:
    """The `--save-dir` of the command whose config contains `task_config`.

    Attributes:
        locked_path: The directory, once this process has locked it. Only rank 0 writes there.
    """

    def __init__(self, task_config: object) -> None:
        self._task_config = task_config
        self._exit_stack = ExitStack()
        self.locked_path: Path | None = None

    def has_last_checkpoint(self) -> bool:
        """Return whether the training resumes from the last checkpoint in the directory."""
        path = get_run_option(self._task_config, "checkpoint.save_dir")
        return bool(path) and Path(path, LAST_CHECKPOINT_FILENAME).exists()

    def acquire_lock(self) -> None:
        """On rank 0, lock the directory for the lifetime of this object. Idempotent."""
        path = get_run_option(self._task_config, "checkpoint.save_dir")
        rank = get_run_option(self._task_config, "distributed_training.distributed_rank")
        if path and not rank and self.locked_path is None:
            self._exit_stack.enter_context(lock_directory(Path(path)))
            self.locked_path = Path(path)
