"""Parsing CSV and TSV files into rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.utils.text_io import read_lines

# In order of preference. The comma is last because sentences contain commas.
_DELIMITERS = "\t;,"
_SAMPLE_LINE_COUNT = 100
# Excel's convention for declaring the delimiter in the first line.
_DELIMITER_DECLARATION = re.compile(r'"?sep=([\t;,|])"?', re.IGNORECASE)
_UNCLOSED_QUOTE_AFTER_SPACE = re.compile(r' +"[^"]*')
_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*+"')
_NEEDLESSLY_QUOTED_CELL = re.compile(r'"[^\s",;](?:[^",;]*[^\s",;])?"')


class Row(NamedTuple):
    """A record of a table, with the number of its first line."""

    line_number: int
    cells: list[str]

    def get_cell(self, column_index: int) -> str:
        """Return the cell at `column_index`, or "" if the row is shorter."""
        return self.cells[column_index] if column_index < len(self.cells) else ""

    def count_filled_cells(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


def has_csv_suffix(path: Path) -> bool:
    return ".csv" in path.name.lower()


def read_rows(path: Path, encoding: str, *, detect_delimiter: bool) -> list[Row]:
    """Read the non-empty rows of a table. A line break in a quoted cell becomes a space.

    Args:
        path: The table, optionally gzipped. A first line such as `sep=;` sets the delimiter.
        encoding: The text encoding of `path`.
        detect_delimiter: Whether commas and semicolons may be delimiters even if the file name
            has no `.csv` suffix.

    Raises:
        InputError: If a comma- or semicolon-separated file has invalid quoting.
    """
    lines = read_lines(path, encoding)
    is_tabbed = 2 * sum("\t" in line for line in lines) >= sum(map(bool, lines))
    delimiter = "\t"
    if lines and (declaration := _DELIMITER_DECLARATION.fullmatch(lines[0])):
        delimiter, lines[0] = declaration[1], ""  # blanked, which preserves the line numbers
    elif has_csv_suffix(path) or (detect_delimiter and not is_tabbed):
        delimiter = max(_DELIMITERS, key=lambda candidate: _count_regular_rows(lines, candidate))
    rows = _parse_tsv(path, lines) if delimiter == "\t" else _parse_csv(path, lines, delimiter)
    return [
        Row(line_number, [cell.replace("\n", " ") for cell in cells])
        for line_number, cells in rows
        if "".join(cells).strip()
    ]


def _terminate_lines(lines: list[str]) -> Iterator[str]:
    return (line.replace("\r", " ") + "\n" for line in lines)


def _count_regular_rows(lines: list[str], delimiter: str) -> int:
    """Count the sampled rows that have the most frequent column count above 1."""
    column_counts = Counter[int]()
    # With the wrong delimiter, a quotation mark can open a cell that exceeds csv's size limit.
    with suppress(csv.Error):
        reader = csv.reader(_terminate_lines(lines[:_SAMPLE_LINE_COUNT]), delimiter=delimiter)
        column_counts.update(len(cells) for cells in reader if len(cells) > 1)
    return max(column_counts.values(), default=0)


def _parse_csv(path: Path, lines: list[str], delimiter: str) -> list[Row]:
    rows = _read_csv_records(path, lines, delimiter)
    if any(_UNCLOSED_QUOTE_AFTER_SPACE.fullmatch(cell) for row in rows for cell in row.cells[:-1]):
        # In `a, "b, c"`, the space prevented the quoting, and the second cell was split.
        return _read_csv_records(path, lines, delimiter, skip_spaces=True)
    return rows


def _read_csv_records(
    path: Path, lines: list[str], delimiter: str, *, skip_spaces: bool = False
) -> list[Row]:
    reader = csv.reader(
        _terminate_lines(lines), delimiter=delimiter, skipinitialspace=skip_spaces, strict=True
    )
    rows, line_number = [], 1
    try:
        for cells in reader:
            rows.append(Row(line_number, cells))
            line_number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line_number}: not valid CSV ({error}); enclose a cell that contains "
            "quotation marks in quotation marks, and double the inner ones"
        ) from None
    return rows


def _parse_tsv(path: Path, lines: list[str]) -> list[Row]:
    """Parse TSV, whose quotation marks are syntax if a spreadsheet wrote it, and otherwise text."""
    literal_rows = [Row(line_number, line.split("\t")) for line_number, line in enumerate(lines, 1)]
    if not any('"' in line for line in lines):
        return literal_rows
    try:
        csv_rows = _read_csv_records(path, lines, "\t")
    except InputError:
        return literal_rows
    if any("\t" in cell or "\n" in cell for row in csv_rows for cell in row.cells):
        # A quotation that spans plain lines also parses as one cell, but leaves them rectangular.
        column_count = max(2, *(len(row.cells) for row in csv_rows))
        is_quoted = any(len(row.cells) != column_count for row in literal_rows if any(row.cells))
    else:
        is_quoted = _has_spreadsheet_quoting(literal_rows)
    return csv_rows if is_quoted else literal_rows


def _has_spreadsheet_quoting(literal_rows: list[Row]) -> bool:
    quoted_cells = [cell for row in literal_rows for cell in row.cells if '"' in cell]
    if not all(map(_QUOTED_CELL.fullmatch, quoted_cells)):
        return False
    if any('""' in cell for cell in quoted_cells):
        return True
    # A spreadsheet quotes either all text cells or only those with special characters.
    text_cells = [cell for row in literal_rows for cell in row.cells if any(map(str.isalpha, cell))]
    quotes_most_cells = 2 * len(quoted_cells) >= len(text_cells)
    return quotes_most_cells or not any(map(_NEEDLESSLY_QUOTED_CELL.fullmatch, quoted_cells))
