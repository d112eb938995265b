"""Atomic replacement of files and directories, and directory locks."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ldnmt_fairseq.errors import InputError

_STAGING_PREFIX = ".ldnmt-staging-"
_DISPLACED_SUFFIX = ".displaced"


@contextmanager
def replace_atomically(path: Path) -> Iterator[Path]:
    """Yield a staging path, at which the block creates a file or a directory that replaces `path`.

    The staging path has the name of `path`, inside a new temporary directory beside it, so it
    collides with no existing file and no concurrent writer. If the block raises, `path` is
    unchanged. If `path` is a symbolic link, its target is replaced.
    """
    path = path.resolve()
    with TemporaryDirectory(prefix=_STAGING_PREFIX, dir=path.parent) as temporary_directory:
        staging_path = Path(temporary_directory, path.name)
        yield staging_path
        # rename(2) does not replace a directory that has entries.
        displaced_path = staging_path.with_name(path.name + _DISPLACED_SUFFIX)
        try:
            if staging_path.is_dir() and path.is_dir():
                path.rename(displaced_path)
            staging_path.replace(path)
        finally:
            if displaced_path.exists() and not path.exists():
                displaced_path.rename(path)


@contextmanager
def write_directory_atomically(path: Path) -> Iterator[Path]:
    """Yield an empty directory that replaces `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replace_atomically(path) as staging_directory:
        staging_directory.mkdir()
        yield staging_directory


@contextmanager
def lock_directory(path: Path) -> Iterator[None]:
    """Lock the directory `path`, and delete the staging directories of killed writers in it.

    The operating system releases the lock when the process ends.
    """
    from filelock import FileLock, Timeout

    try:
        lock = FileLock(path / ".lock").acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"directory {path} is locked by another process; wait for it to exit or terminate it"
        ) from None
    with lock:
        for staging_directory in path.glob(_STAGING_PREFIX + "*"):
            # A writer that was killed between two renames left the only copy of a directory.
            if not any(staging_directory.glob("*" + _DISPLACED_SUFFIX)):
                shutil.rmtree(staging_directory, ignore_errors=True)
        yield
