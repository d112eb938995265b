"""Reading and writing text files and JSON Lines files, with size limits."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Sized
from itertools import chain
from pathlib import Path
from typing import IO, Any

from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.utils.filesystem import replace_atomically

MAX_LINE_LENGTH = 100_000
MAX_LINE_COUNT = 2_000_000
MAX_CHARACTER_COUNT = 300_000_000
# Undecodable bytes become lone surrogates, and UTF-16 that is decoded as UTF-8 contains NUL.
_INVALID_CHARACTER = re.compile("[\0\ud800-\udfff]")


def validate_line(line: str, location: str) -> None:
    """Reject a line that is undecodable or too long. `location` names its file and line number."""
    if _INVALID_CHARACTER.search(line):
        raise InputError(_format_encoding_error(location))
    if len(line) > MAX_LINE_LENGTH:
        raise InputError(
            f"{location}: longer than the limit of {MAX_LINE_LENGTH:,} characters; split the line"
        )


def decode_lines(stream: IO[bytes], file_name: str, encoding: str = "utf-8") -> Iterator[str]:
    """Yield the validated lines of `stream`, without byte-order marks and line terminators.

    CR terminates a line only in a file that does not use LF. Error messages cite `file_name`.
    """
    text = io.TextIOWrapper(stream, encoding, errors="surrogateescape", newline="\n")
    line_number = 1
    try:
        for line in _split_lines(text):
            line = line.removesuffix("\n").removesuffix("\r")
            validate_line(line, f"{file_name}, line {line_number}")
            yield line
            line_number += 1
    except UnicodeError:
        raise InputError(_format_encoding_error(f"{file_name}, line {line_number}")) from None


def _split_lines(text: IO[str]) -> Iterator[str]:
    # Universal newlines would split at a stray CR in an LF file, and misalign a parallel corpus.
    max_length = MAX_LINE_LENGTH + len("\ufeff\r\n")
    chunks = iter(lambda: text.readline(max_length).removeprefix("\ufeff"), "")
    first_chunk = next(chunks, "")
    if first_chunk.count("\r") < 2 or first_chunk.endswith("\n"):
        yield from filter(None, chain([first_chunk], chunks))
        return
    partial_line = ""
    for chunk in chain([first_chunk], chunks):
        *lines, partial_line = re.split(r"\r\n?|\n", partial_line + chunk)
        yield from lines
        if len(partial_line) > MAX_LINE_LENGTH:
            break  # The caller rejects this line.
    if partial_line:
        yield partial_line


def read_lines(path: Path, encoding: str = "utf-8") -> list[str]:
    """Read all lines of a text file, which is gzipped if its name ends in `.gz`.

    Raises:
        InputError: If the file is unreadable, is not in `encoding`, or exceeds a size limit
            after decompression.
    """
    lines: list[str] = []
    character_count = 0
    for line in iterate_lines(path, encoding):
        lines.append(line)
        character_count += len(line)
        if character_count > MAX_CHARACTER_COUNT or len(lines) > MAX_LINE_COUNT:
            raise InputError(
                f"{path} exceeds the limit of {MAX_LINE_COUNT:,} lines "
                f"or {MAX_CHARACTER_COUNT:,} characters; use a subset of the file"
            )
    return lines


def iterate_lines(path: Path, encoding: str) -> Iterator[str]:
    """Like `read_lines`, but lazy, and without a limit on the size of the file."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            yield from decode_lines(stream, str(path), encoding)  # type: ignore[arg-type]
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """Replace `path` atomically with `lines`, in UTF-8 with LF terminators."""
    with (
        replace_atomically(path) as staging_path,
        staging_path.open("w", encoding="utf-8", newline="\n") as file,
    ):
        file.writelines(line + "\n" for line in lines)


def read_json_lines[Record](path: Path, parse_record: Callable[[Any], Record]) -> list[Record]:
    """Read a JSON Lines file, and convert each value with `parse_record`.

    Raises:
        InputError: If a line is not JSON, or `parse_record` raises `ValueError`, `TypeError` or
            `KeyError` for it.
    """
    records = []
    for line_number, line in enumerate(path.read_bytes().splitlines(), 1):
        try:
            records.append(parse_record(json.loads(line)))
        except ValueError, TypeError, KeyError:
            raise InputError(
                f"{path}, line {line_number}: invalid JSON record; "
                "regenerate the file with the ldnmt command that wrote it"
            ) from None
    return records


def write_json_lines(path: Path, records: Iterable[object]) -> None:
    """Replace `path` atomically with one line of JSON per record."""
    write_lines(path, (json.dumps(record, ensure_ascii=False) for record in records))


def require_same_length(name: object, lines: Sized, other_name: object, other_lines: Sized) -> None:
    """Reject two line-aligned files whose line counts differ. The message cites both names."""
    if len(lines) != len(other_lines):
        raise InputError(
            f"{name} has {len(lines)} lines but {other_name} has {len(other_lines)}; "
            "the files must be line-aligned"
        )


def _format_encoding_error(location: str) -> str:
    return (
        f"{location}: cannot decode the line as text; save the file as UTF-8, "
        "or specify its encoding with --encoding (such as utf-16, gb18030 or cp1258)"
    )
