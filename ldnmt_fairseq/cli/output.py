"""Printing of text, JSON Lines and tables to standard output."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ldnmt_fairseq.artifacts.run_directory import is_oracle_output

type TableRow = Mapping[str, float | None]

_MIN_COLUMN_WIDTH = 9
_ORACLE_LABEL = "  (ORACLE: its input contained words of the reference)"


def print_lines(lines: Iterable[str]) -> None:
    """Write `lines` as UTF-8, regardless of the locale."""
    sys.stdout.buffer.writelines((line + "\n").encode() for line in lines)
    sys.stdout.buffer.flush()


def print_json_lines(records: Iterable[object]) -> None:
    """Write one JSON value per line, without escaping non-ASCII characters."""
    print_lines(json.dumps(record, ensure_ascii=False) for record in records)


def print_file_results(
    paths: Sequence[Path], rows: Sequence[TableRow], as_json: bool, **json_fields: object
) -> None:
    """Print one row per hypothesis file, and label those of the oracle mode.

    Args:
        paths: The hypothesis files.
        rows: The values of each file.
        as_json: Whether to print a JSON array instead of a table.
        json_fields: Added to each JSON object.
    """
    results = [(path, is_oracle_output(path), row) for path, row in zip(paths, rows, strict=True)]
    if as_json:
        records = [
            {"file": str(path), **row, "oracle": is_oracle, **json_fields}
            for path, is_oracle, row in results
        ]
        print(json.dumps(records, indent=2))
    else:
        labeled_rows = (
            (f"{path}{_ORACLE_LABEL if is_oracle else ''}", row) for path, is_oracle, row in results
        )
        print(format_table("file", labeled_rows))


def format_table(label_header: str, labeled_rows: Iterable[tuple[object, TableRow]]) -> str:
    """Format numbers in columns. Row labels come last, so that a long one shifts no column."""
    lines: list[str] = []
    for label, row in labeled_rows:
        if not lines:
            headers = (key.rjust(_MIN_COLUMN_WIDTH) for key in row)
            lines.append(" ".join([*headers, "", label_header]))
        cells = (_format_cell(key, row[key]).rjust(max(_MIN_COLUMN_WIDTH, len(key))) for key in row)
        lines.append(" ".join([*cells, "", str(label)]))
    return "\n".join(lines)


def _format_cell(key: str, value: float | None) -> str:
    if value is None:
        return "-"
    decimal_count = 4 if key.endswith("_p") else 2
    return str(value) if isinstance(value, int) else f"{value:.{decimal_count}f}"
