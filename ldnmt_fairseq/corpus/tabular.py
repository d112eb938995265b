"""Reading the source and target columns of a corpus, translation memory, lexicon or glossary."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import regex

from ldnmt_fairseq.corpus.column_labels import is_text
from ldnmt_fairseq.corpus.delimited import Row, has_csv_suffix, read_rows
from ldnmt_fairseq.corpus.header import (
    Layout,
    find_first_multicolumn_row,
    find_header,
    has_unknown_header,
)
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.text.languages import get_language

logger = logging.getLogger(__name__)

_SAMPLE_ROW_COUNT = 2000
_MIN_SCRIPT_FRACTION = 0.1


class TablePair(NamedTuple):
    """The source and target cells of one row."""

    line_number: int
    source: str
    target: str


def read_table(
    path: Path, src: str, tgt: str, encoding: str, *, is_lexicon: bool = False
) -> list[TablePair]:
    """Read the `src` and `tgt` cells of each data row.

    Args:
        path: A CSV or TSV file. A header may select any two of its columns.
        src: The source language code.
        tgt: The target language code.
        encoding: The text encoding of `path`.
        is_lexicon: Whether rows may have columns that no header declares, such as scores, and the
            delimiter is independent of the file name. In a corpus, an undeclared column indicates
            a sentence that was split at an unquoted delimiter.

    Raises:
        InputError: If the columns are ambiguous, or a row has the wrong column count.
    """
    rows = read_rows(path, encoding, detect_delimiter=is_lexicon)
    if layout := find_header(path, rows, src, tgt):
        header_cells = rows[layout.first_row_index - 1].cells
    else:
        layout, header_cells = _infer_layout(path, rows, src, tgt, is_lexicon=is_lexicon), []
    pairs = []
    for row in rows[layout.first_row_index :]:
        if row.cells == header_cells:
            continue  # Concatenated files repeat the header.
        if not is_lexicon:
            _validate_corpus_row(path, row, layout, len(header_cells) or 2, src, tgt)
        elif len(row.cells) == 1:
            raise InputError(
                f"{path}, line {row.line_number}: expected a term and its translation, "
                "separated by a tab, a comma or a semicolon"
            )
        pairs.append(TablePair(row.line_number, *layout.get_cells(row)))
    return pairs


def _validate_corpus_row(
    path: Path, row: Row, layout: Layout, column_count: int, src: str, tgt: str
) -> None:
    lacks_cells = len(row.cells) <= max(layout.source_column, layout.target_column)
    if lacks_cells or "".join(row.cells[column_count:]).strip():
        delimiters = (
            "commas or semicolons" if has_csv_suffix(path) else "tabs (or name the file .csv)"
        )
        raise InputError(
            f"{path}, line {row.line_number}: expected {column_count} columns separated by "
            f"{delimiters}, found {len(row.cells)}; to select two of more columns, add a header "
            f"row that names {src} and {tgt}"
        )


def _infer_layout(
    path: Path, rows: Sequence[Row], src: str, tgt: str, *, is_lexicon: bool
) -> Layout:
    """Return the layout of a table without known column labels."""
    layout = _infer_lexicon_layout(path, rows, src, tgt) if is_lexicon else Layout(0, 0, 1)
    if not has_unknown_header(rows, layout, src, tgt):
        return layout
    header = rows[layout.first_row_index]
    logger.warning(
        "%s, line %d: skipped a header with unknown labels; reading %r as %s and %r as %s",
        path,
        header.line_number,
        header.get_cell(layout.source_column),
        src,
        header.get_cell(layout.target_column),
        tgt,
    )
    return layout._replace(first_row_index=layout.first_row_index + 1)


def _infer_lexicon_layout(path: Path, rows: Sequence[Row], src: str, tgt: str) -> Layout:
    """Select the first two text columns, unless a later one could also be the target."""
    first_row_index = find_first_multicolumn_row(rows)
    # The first row is excluded, because it can be an unknown header above a column of numbers.
    data_rows = rows[first_row_index + 1 :] or rows[first_row_index:]
    text_cells: dict[int, list[str]] = {}
    for row in data_rows[:: len(data_rows) // _SAMPLE_ROW_COUNT + 1]:
        for column, cell in enumerate(row.cells):
            if is_text(cell):
                text_cells.setdefault(column, []).append(cell)
    if len(text_cells) < 2:
        return Layout(first_row_index, 0, 1)
    source_column, target_column, *extra_columns = sorted(text_cells)
    is_target_confirmed = _uses_script(text_cells[target_column], tgt)
    for column in extra_columns:
        is_sparse = 2 * len(text_cells[column]) < len(text_cells[target_column])
        if not is_sparse and (not is_target_confirmed or _uses_script(text_cells[column], tgt)):
            raise InputError(
                f"{path}, line {rows[first_row_index].line_number}: the {tgt} terms are either in "
                f"column {target_column + 1} ({text_cells[target_column][0][:40]!r}) or in column "
                f"{column + 1} ({text_cells[column][0][:40]!r}); add a header row that names "
                f"{src} and {tgt}"
            )
    return Layout(first_row_index, source_column, target_column)


def _uses_script(cells: Sequence[str], code: str) -> bool:
    """Return whether `cells` have letters that identify the language `code`."""
    language = get_language(code)
    if language.script is None:
        return False
    search = regex.compile(language.script, regex.IGNORECASE).search
    match_count = sum(bool(search(language.normalize(cell))) for cell in cells)
    return match_count >= _MIN_SCRIPT_FRACTION * len(cells)
