"""The overwrite policy of all commands: a command replaces or deletes only what it wrote.

An output directory is recognized by its marker file, and its entries by their names. An output file
is recognized by its contents. Plain text cannot be, so it is replaced only after a backup.
`pipeline.export` adds the condition for trained models.
"""

import logging
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, filterfalse
from pathlib import Path

from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.utils.digests import compute_file_digest
from ldnmt_fairseq.utils.filesystem import replace_atomically, write_directory_atomically

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class OutputDirectory:
    """A directory that a command writes as a whole.

    Attributes:
        marker: Name of the file that identifies the directory as an output of the command.
        entry_pattern: Regular expression for the names that only some versions of it contain.
    """

    path: Path
    marker: str
    entry_pattern: str = ""

    def require_replaceable(self) -> None:
        """Raise `InputError` if the directory has entries but no marker."""
        if self.path.exists() and any(self.path.iterdir()) and not self.is_written():
            raise InputError(
                f"{self.path} contains files that ldnmt did not write; move them, or choose "
                "another --out"
            )

    def is_written(self) -> bool:
        """Return whether the marker file exists."""
        return (self.path / self.marker).exists()

    @contextmanager
    def write(self) -> Iterator[Path]:
        """Yield an empty directory that replaces `path`, and receives the user's files in it."""
        self.require_replaceable()
        with write_directory_atomically(self.path) as staging_directory:
            yield staging_directory
            for entry in self.path.glob("*"):
                destination = staging_directory / entry.name
                if destination.exists() or re.fullmatch(self.entry_pattern, entry.name):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    shutil.copytree(entry, destination, symlinks=True)
                else:
                    shutil.copy2(entry, destination, follow_symlinks=False)


@dataclass(frozen=True)
class OutputFile:
    """A file that a command writes. It replaces only an empty file or an earlier output.

    Attributes:
        command: Name of the command, for the error message.
        is_earlier_output: Identifies an output of the command by its contents.
    """

    path: Path
    command: str
    is_earlier_output: Callable[[Path], bool] = lambda _: False

    def require_replaceable(self, input_paths: Iterable[Path | None] = ()) -> None:
        """Raise `InputError` if the file is an input, or has contents from another writer."""
        require_distinct_from_inputs(self.path, input_paths)
        if self.path.exists() and not (
            self.path.is_file() and (_is_empty(self.path) or self.is_earlier_output(self.path))
        ):
            raise InputError(
                f"{self.path} exists and is not a known output of `ldnmt {self.command}`; "
                "delete it, or choose another output path"
            )

    @contextmanager
    def write(self) -> Iterator[Path]:
        """Yield a staging path with the same name, whose file replaces `path`."""
        self.require_replaceable()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with replace_atomically(self.path) as staging_path:
            yield staging_path


@contextmanager
def replace_with_backup(path: Path) -> Iterator[Path]:
    """Yield a staging path whose file replaces `path`, after a backup if their contents differ."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replace_atomically(path) as staging_path:
        yield staging_path
        if (
            path.is_file()
            and not _is_empty(path)
            and compute_file_digest(path) != compute_file_digest(staging_path)
        ):
            backup_path = rename_to_backup(path.resolve())
            logger.warning("renamed %s to %s: it differs from the new file", path, backup_path.name)


def rename_to_backup(path: Path) -> Path:
    """Rename `path` to the first unused name `path.N.bak`, and return that path."""
    backup_paths = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
    return path.rename(next(filterfalse(Path.exists, backup_paths)))


def require_distinct_from_inputs(output_path: Path, input_paths: Iterable[Path | None]) -> None:
    """Raise `InputError` if `output_path` is one of the input files, under any name."""
    if output_path.exists() and any(
        path and path.exists() and path.samefile(output_path) for path in input_paths
    ):
        raise InputError(f"{output_path} would overwrite the input; choose another output path")


def _is_empty(path: Path) -> bool:
    return path.stat().st_size == 0
