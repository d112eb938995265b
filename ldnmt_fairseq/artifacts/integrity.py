"""Reading stored files, with one-line errors for damaged ones."""

import textwrap
from pathlib import Path

import msgspec

from ldnmt_fairseq.errors import InputError

_LFS_POINTER_PREFIX = b"version https://git-lfs.github.com/spec/"
_MAX_REASON_LENGTH = 300


def build_damage_error(path: Path, reason: object) -> InputError:
    """Return the one-line error for a stored file that violates its format."""
    summary = textwrap.shorten(str(reason), _MAX_REASON_LENGTH)
    return InputError(f"{path} is damaged: {summary}; restore it from the original directory")


def build_mismatch_error(path: Path, other_path: Path, reason: str) -> InputError:
    """Return the error for two inconsistent stored files, either of which may be wrong."""
    return InputError(f"{path} does not match {other_path}: {reason}; restore both from one run")


def require_stored_file(path: Path, *, allow_empty: bool = False) -> Path:
    """Return `path`, unless it is missing, unreadable, empty or a Git LFS pointer."""
    try:
        with path.open("rb") as file:
            prefix = file.read(len(_LFS_POINTER_PREFIX))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if prefix == _LFS_POINTER_PREFIX:
        raise InputError(f"{path} is a Git LFS pointer; run `git lfs pull` to fetch its content")
    if not (prefix or allow_empty):
        raise build_damage_error(path, "the file is empty")
    return path


def read_stored_json[Record](path: Path, schema: type[Record]) -> Record:
    """Decode the JSON file `path` as `schema`, or raise an `InputError` that names the file."""
    try:
        return msgspec.json.decode(require_stored_file(path).read_text("utf-8-sig"), type=schema)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise build_damage_error(path, error) from None
