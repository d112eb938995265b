"""Finding the header row of a table, and the source and target columns that it names."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

import regex

from ldnmt_fairseq.corpus.column_labels import (
    IDENTIFIER_LABEL,
    LabelMatch,
    LabelMatcher,
    is_text,
    remove_qualifiers,
)
from ldnmt_fairseq.corpus.delimited import Row
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.text.language_tags import get_english_name
from ldnmt_fairseq.text.languages import get_language

_MAX_HEADER_INDEX = 10
_LOOKAHEAD_ROW_COUNT = 10
# Two tab-separated labels that differ only in their index: "col1", "col2"; "Text A", "Text B".
_ENUMERATED_LABELS = regex.compile(
    r"(\D*)0\t\g<1>1|(\D*)1\t\g<2>2|(.+[ _])a\t\g<3>b", regex.IGNORECASE
)
_LATIN_OR_NON_LATIN = regex.compile(r"[\p{Latin}\P{L}]+|\P{Latin}+")


class Layout(NamedTuple):
    """The location of the data in a list of rows."""

    first_row_index: int
    source_column: int
    target_column: int

    def get_cells(self, row: Row) -> tuple[str, str]:
        """Return the source cell and the target cell of `row`."""
        return row.get_cell(self.source_column), row.get_cell(self.target_column)


def find_header(path: Path, rows: Sequence[Row], src: str, tgt: str) -> Layout | None:
    """Return the layout that the header of `rows` defines, or None if no row has known labels.

    A label that names a language, by tag or by name, takes precedence over a generic label such
    as "Source text". Title rows may precede the header.

    Raises:
        InputError: If the header has two readings, or names other languages than `src` and `tgt`.
    """
    matcher = LabelMatcher(src, tgt)
    for index, row in enumerate(rows[:_MAX_HEADER_INDEX]):
        layouts, weaker_match = _match_header_row(rows, index, matcher)
        if not layouts:
            continue
        layout = layouts[0]
        if data_rows := [above for above in rows[:index] if _is_data_row(above, row, layout)]:
            labels = list(map(remove_qualifiers, layout.get_cells(row)))
            is_standard = labels in (["source", "target"], ["src", "tgt"])
            if weaker_match == LabelMatch.GENERIC and not is_standard:
                continue  # Generic labels are also ordinary lexicon entries.
            if row.line_number == rows[index - 1].line_number + 1:
                raise InputError(
                    f"{path}, line {row.line_number}: this row is either a header below titles or "
                    f"data like line {data_rows[0].line_number}; put a header that names {src} and "
                    f"{tgt} in the first row"
                )
        if len(layouts) > 1:
            first, second = (_describe_layout(row, layout) for layout in layouts[:2])
            raise InputError(
                f"{path}, line {row.line_number}: {src} and {tgt} are either {first} or {second}; "
                f"label exactly one column {src!r} and one {tgt!r}"
            )
        return layout
    return _find_partial_header(path, rows, matcher)


def has_unknown_header(rows: Sequence[Row], layout: Layout, src: str, tgt: str) -> bool:
    """Return whether the first row of `layout` cannot be a translation pair, and so is a header.

    That is the case if its cells are enumerated (`col1`, `col2`), or if both are in the same
    language and the next rows are not. A missing script alone is no evidence: `DNA`, `ADN` is a
    valid Chinese-Vietnamese entry.
    """
    sample = rows[layout.first_row_index :][: 1 + _LOOKAHEAD_ROW_COUNT]
    if len(sample) < 2:
        return False
    first_cells, *next_cells = ([cell.strip() for cell in layout.get_cells(row)] for row in sample)
    if _ENUMERATED_LABELS.fullmatch("\t".join(first_cells)):
        return True
    source, target = first_cells
    if source in target or target in source:
        return False  # an untranslated name
    scripts = [script for code in (src, tgt) if (script := get_language(code).script)]
    return (
        len(set(scripts)) == 2
        and _is_monolingual(first_cells, scripts)
        and not any(_is_monolingual(cells, scripts) for cells in next_cells)
    )


def find_first_multicolumn_row(rows: Sequence[Row]) -> int:
    """Return the index of the first row below the titles, which have a single cell."""
    return next((index for index, row in enumerate(rows) if row.count_filled_cells() > 1), 0)


def _is_monolingual(cells: Sequence[str], scripts: Sequence[str]) -> bool:
    """Return whether all `cells` are written in the same one of `scripts`, and in no other."""
    text = " ".join(cells)
    used_scripts = [script for script in scripts if regex.search(script, text)]
    return (
        len(used_scripts) == 1
        and all(regex.search(used_scripts[0], cell) for cell in cells)
        and bool(_LATIN_OR_NON_LATIN.fullmatch(text))
    )


def _match_header_row(
    rows: Sequence[Row], index: int, matcher: LabelMatcher
) -> tuple[list[Layout], LabelMatch]:
    """Return the best layouts with `rows[index]` as the header, and the weaker side's match."""
    next_rows = rows[index + 1 : index + 1 + _LOOKAHEAD_ROW_COUNT]
    best_matches, best_columns = [], []
    for side in range(2):
        matches = [
            matcher.match_label(label.strip(), side, [row.get_cell(column) for row in next_rows])
            for column, label in enumerate(rows[index].cells)
        ]
        best_matches.append(best_match := max(matches))
        columns = [column for column, match in enumerate(matches) if match and match == best_match]
        best_columns.append(columns[:3])  # enough to find two layouts
    layouts = [
        Layout(index + 1, source_column, target_column)
        for source_column, target_column in product(*best_columns)
        if source_column != target_column
    ]
    return layouts, min(best_matches)


def _is_data_row(row: Row, header: Row, layout: Layout) -> bool:
    """Return whether `row`, which precedes `header`, has the shape of data and not of a title."""
    first_cell = row.cells[0].strip()
    is_metadata = first_cell.startswith("#") or first_cell.endswith((":", "："))
    return (
        not is_metadata
        and len(row.cells) >= header.count_filled_cells()
        and all(map(is_text, layout.get_cells(row)))
    )


def _describe_layout(header: Row, layout: Layout) -> str:
    return " and ".join(
        f"column {column + 1} ({header.cells[column].strip()!r})"
        for column in (layout.source_column, layout.target_column)
    )


def _find_partial_header(path: Path, rows: Sequence[Row], matcher: LabelMatcher) -> Layout | None:
    """Handle a first row that names languages, but not both of the requested ones."""
    if not rows:
        return None
    index = find_first_multicolumn_row(rows)
    row, (src, tgt) = rows[index], matcher.codes
    languages = {
        column: language
        for column, label in enumerate(row.cells)
        if not IDENTIFIER_LABEL.search(label) and (language := matcher.identify_language(label))
    }
    # Many short words are also codes, so two unrelated codes are not evidence of a header.
    is_label = (
        language in matcher.languages or len(row.cells[column]) > 3
        for column, language in languages.items()
    )
    if len(set(languages.values())) > 1 and any(is_label):
        labels = ", ".join(repr(row.cells[column].strip()) for column in languages)
        raise InputError(
            f"{path}, line {row.line_number}: the row names the languages {labels}, but is not a "
            f"header for {src} and {tgt}; start the file with a header that names both"
        )
    # Unless one side is English, an English name is a label, and the other column is implied.
    if len(languages) == 1 and len(row.cells) == 2 and "en" not in matcher.languages:
        ((column, language),) = languages.items()
        label = row.cells[column].strip()
        # "Thai" and "Lao" are also Vietnamese words.
        if language in matcher.languages and label == get_english_name(language) and len(label) > 4:
            source_column = column if language == matcher.languages[0] else 1 - column
            return Layout(index + 1, source_column, 1 - source_column)
    return None
