"""Conversion of a raw line to the plain text that a model reads."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter

import regex

from ldnmt_fairseq.protection.detection import LINE_MARKER, DetectedSpan, detect_spans
from ldnmt_fairseq.protection.spans import (
    MASK,
    Element,
    ProtectedLine,
    ProtectedSpan,
    Segment,
    SpanFinder,
    SpanKind,
)
from ldnmt_fairseq.protection.surrogates import JOINING_CHARACTER, cycle_unused_surrogates

# Acronyms that are no words, so that a model has no translation or collocation for them.
NAME_SURROGATES = tuple("DLS GSD HDT SRB PDM LMC PLB DPN BDN BSC".split())
# Too large for a day or a month and too small for a year, so that no date is suggested.
NUMBER_SURROGATES = tuple(map(str, (37, 58, 46, 73, 62, 84, 39, 57, 43, 76, 68, 82, 34, 53, 47)))

_CELL_SEPARATOR = regex.compile(r"([\t\n]+)")
_LETTER = regex.compile(r"\pL")
_SPACE_SEPARATED_WORD = regex.compile(r"[^\s\x1c-\x1f]+")  # as `str.split` finds them
_LATIN_LETTER = regex.compile(r"\p{Latin}")
_CONNECTOR = regex.compile(r"[-/:.,_@=x]?")
_NUMBER = regex.compile(r"\d++(?:[.,]\d++|[ \xa0\u202f]\d{3}(?!\d))*+")
_SUBSTITUTED_KINDS = {SpanKind.NAME, SpanKind.NUMBER}
_HIDDEN_KINDS = {SpanKind.SYMBOL, SpanKind.SEPARATOR, SpanKind.TAG}

type _Item = ProtectedSpan | DetectedSpan
"""A span with a surrogate, or a hidden span."""


@dataclass(frozen=True)
class SpanProtector:
    """Splits lines into segments, and replaces or removes their protected spans.

    Attributes:
        span_finders: Find further spans, such as amounts.
        truecase: Changes the case of a masked segment without changing its length.
        name_surrogates: The acronyms that the model can copy. Without any, numbers are used.
        punctuation: A `str.translate` table for the unprotected text of copied segments.
    """

    span_finders: Sequence[SpanFinder] = ()
    truecase: Callable[[str], str] = str
    name_surrogates: Sequence[str] = NAME_SURROGATES
    punctuation: Mapping[int, str] = field(default_factory=dict)

    def protect_line(self, line: str) -> ProtectedLine:
        """Split `line` at tabs and newlines, and protect the spans of each cell."""
        literals: list[list[str]] = [[]]
        segments = []
        offset = 0
        for index, cell in enumerate(_CELL_SEPARATOR.split(line)):
            if index % 2:
                literals[-1].append(cell)
            else:
                prefix, segment, suffix = self._protect_cell(cell, offset)
                literals[-1].append(prefix)
                if segment is not None:
                    segments.append(segment)
                    literals.append([suffix])
            offset += len(cell)
        return ProtectedLine(line, list(map("".join, literals)), segments)

    def _protect_cell(self, cell: str, offset: int) -> tuple[str, Segment | None, str]:
        """Return the literal prefix, the segment and the literal suffix of `cell`."""
        detected = detect_spans(cell)
        _resolve_units(cell, detected)
        start, end = _find_content(cell, detected)
        if start >= end:
            return cell if cell.strip() else "", None, ""
        protected_texts = list(dict.fromkeys(cell[span.start : span.end] for span in detected))
        detected = [span for span in detected if start <= span.start < end]
        masked = " " * start + _mask_spans(cell, detected, start, end)
        spans = list(self._assign_surrogates(cell, detected))
        for find_spans in self.span_finders:
            new_spans = list(find_spans(masked))
            if new_spans:
                spans += new_spans
                masked = _mask_spans(masked, sorted(new_spans, key=attrgetter("start")), 0, end)
        spans = _attach_units(masked, cell, spans, detected)
        hidden = [span for span in detected if span.kind in _HIDDEN_KINDS]
        items: list[_Item] = sorted([*spans, *hidden], key=attrgetter("start"))

        cased = self.truecase(masked)
        builder = _SegmentBuilder(cell, offset)
        copy_parts = []
        position = start
        for item in items:
            builder.add_text(cased[position : item.start], position)
            copy_parts.append(cell[position : item.start].translate(self.punctuation))
            if isinstance(item, ProtectedSpan):
                builder.add_span(item)
                copy_parts.append(item.output)
            else:
                builder.add_hidden(item)
                copy_parts.append(cell[item.start : item.end])
            position = item.end
        builder.add_text(cased[position:end], position)
        copy_parts.append(cell[position:end].translate(self.punctuation))
        is_translatable = bool(_LETTER.search(cased))
        segment = builder.build("".join(copy_parts), is_translatable, protected_texts)
        prefix, suffix = (part if part.strip() else "" for part in (cell[:start], cell[end:]))
        return prefix, segment, suffix

    def _assign_surrogates(
        self, cell: str, detected: Sequence[DetectedSpan]
    ) -> Iterator[ProtectedSpan]:
        if not detected:
            return
        numbers = cycle_unused_surrogates(NUMBER_SURROGATES, cell)
        acronyms = self.name_surrogates
        names = cycle_unused_surrogates(acronyms, cell.upper()) if acronyms else numbers
        for span in _merge_connected_spans(cell, detected):
            start, end, output = span.start, span.end, cell[span.start : span.end]
            if span.kind is SpanKind.CHARACTER:
                required = not _is_inside_word(cell, span)
                yield ProtectedSpan(start, end, output, span.character, required=required)
            elif span.kind in _SUBSTITUTED_KINDS:
                surrogate = next(names if span.kind is SpanKind.NAME else numbers)
                yield ProtectedSpan(
                    start, end, output, surrogate, is_positional=span.is_positional, is_opaque=True
                )


class _SegmentBuilder:
    """Concatenates the text for the model, and records where the spans and elements are in it."""

    def __init__(self, cell: str, offset: int) -> None:
        self._cell, self._offset = cell, offset
        self._parts: list[str] = []
        self._length = 0
        self._last_character = " "
        self._separates_words = False
        self._spans: list[ProtectedSpan] = []
        self._source_offsets: list[int] = []
        self._open_elements: list[tuple[Element, list[Element]]] = []
        self._siblings: list[Element] = []

    def add_text(self, text: str, position: int) -> None:
        """Append `text`, which replaces the text of the cell from `position` on."""
        if not text:
            return
        if self._separates_words and all(
            map(JOINING_CHARACTER.match, (self._last_character, text))
        ):
            self._append(" ")
        continues_word = not self._last_character.isspace()
        self._source_offsets += (
            self._offset + position + word.start()
            for word in _SPACE_SEPARATED_WORD.finditer(text)
            if word.start() or not continues_word
        )
        self._append(text)
        self._separates_words = False

    def add_span(self, span: ProtectedSpan) -> None:
        self._separates_words |= span.is_opaque
        self.add_text(span.surrogate, span.start)
        start = self._length - len(span.surrogate)
        self._spans.append(replace(span, start=start, end=self._length))
        self._separates_words = span.is_opaque

    def add_hidden(self, span: DetectedSpan) -> None:
        cell = self._cell
        text = cell[span.start : span.end]
        if span.partner is not None and span.partner < span.start:
            element, siblings = self._open_elements.pop()
            siblings.append(
                replace(element, end=self._length, closing=text, children=self._siblings)
            )
            self._siblings = siblings
            return
        spaces = (
            cell[span.start - 1 : span.start].isspace(),
            cell[span.end : span.end + 1].isspace(),
        )
        element = Element(self._length, self._length, span.kind, text, "", *spaces)
        if span.partner is None:
            self._siblings.append(element)
            self._separates_words = True
        else:
            self._open_elements.append((element, self._siblings))
            self._siblings = []

    def build(self, copy: str, is_translatable: bool, protected_texts: Sequence[str]) -> Segment:
        return Segment(
            text="".join(self._parts),
            copy=copy,
            is_translatable=is_translatable,
            spans=self._spans,
            elements=self._siblings,
            protected_texts=protected_texts,
            source_offsets=self._source_offsets,
        )

    def _append(self, text: str) -> None:
        self._parts.append(text)
        self._length += len(text)
        self._last_character = text[-1]


def _resolve_units(cell: str, detected: Sequence[DetectedSpan]) -> None:
    """Reclassify each unit sign without an adjacent digit or placeholder as a symbol."""
    placeholders = [span for span in detected if span.kind in _SUBSTITUTED_KINDS]
    digits = _mask_spans(cell, placeholders, 0, len(cell), mask="0")
    for span in detected:
        if span.kind is SpanKind.UNIT:
            before = digits[max(span.start - 2, 0) : span.start].rstrip()
            after = digits[span.end : span.end + 2].lstrip()
            if not (before[-1:].isdecimal() or after[:1].isdecimal()):
                span.kind = SpanKind.SYMBOL


def _find_content(cell: str, detected: Sequence[DetectedSpan]) -> tuple[int, int]:
    """Return the range of `cell` without the markers, spaces and hidden spans at its ends."""
    hidden = [span for span in detected if span.kind in _HIDDEN_KINDS]
    visible = _mask_spans(cell, hidden, 0, len(cell), mask=" ")
    start, end = len(visible) - len(visible.lstrip()), len(visible.rstrip())
    if marker := LINE_MARKER.match(cell, start):
        start = len(visible) - len(visible[marker.end() :].lstrip())
    # Both tags of a pair are inside the range, or both are outside.
    inner_tags = {span.partner for span in hidden if start <= span.start < end}
    if outer_tags := [span for span in hidden if span.start in inner_tags]:
        start, end = min(start, outer_tags[0].start), max(end, outer_tags[-1].end)
    return start, end


def _mask_spans(text: str, spans: Sequence[_Item], start: int, end: int, mask: str = MASK) -> str:
    """Return `text[start:end]` with each character of the ordered `spans` replaced by `mask`."""
    parts = []
    for span in spans:
        parts += [text[start : span.start], mask * (span.end - span.start)]
        start = span.end
    return "".join([*parts, text[start:end]])


def _merge_connected_spans(cell: str, detected: Sequence[DetectedSpan]) -> list[DetectedSpan]:
    """Join placeholders that form one token, such as `%d/%d`."""
    merged: list[DetectedSpan] = []
    for span in detected:
        previous = merged[-1] if merged else None
        if (
            previous is not None
            and {previous.kind, span.kind} <= _SUBSTITUTED_KINDS
            and _CONNECTOR.fullmatch(cell, previous.end, span.start)
        ):
            is_positional = previous.is_positional or span.is_positional
            merged[-1] = replace(previous, end=span.end, is_positional=is_positional)
        else:
            merged.append(span)
    return merged


def _is_inside_word(cell: str, span: DetectedSpan) -> bool:
    """Whether `span` spells a part of a word, as in `caf&eacute;`, and so is translated with it."""
    neighbors = cell[span.start - 1 : span.start], cell[span.end : span.end + 1]
    is_letter = [bool(_LATIN_LETTER.match(neighbor)) for neighbor in neighbors]
    return any(is_letter) if span.character.isalpha() else span.character in "'’" and all(is_letter)


def _attach_units(
    masked: str, cell: str, spans: list[ProtectedSpan], detected: Sequence[DetectedSpan]
) -> list[ProtectedSpan]:
    """Extend the adjacent number's span over each unit sign, or else make the sign a symbol."""
    units = [span for span in detected if span.kind is SpanKind.UNIT]
    if not units:
        return spans
    plain_numbers = {
        ProtectedSpan(*number.span(), number[0], number[0]) for number in _NUMBER.finditer(masked)
    }
    by_start = {span.start: span for span in (*spans, *plain_numbers)}
    by_end = {span.end: span for span in by_start.values()}
    for unit in units:
        start, end = unit.start, unit.end
        left = start - cell[start - 1 : start].isspace()
        right = end + cell[end : end + 1].isspace()
        span = by_start.get(end) or by_end.get(left) or by_start.get(right)
        if span is None:
            unit.kind = SpanKind.SYMBOL
            continue
        del by_start[span.start], by_end[span.end]
        output = cell[start : span.start] + span.output + cell[span.end : end]
        start, end = min(start, span.start), max(end, span.end)
        extended = replace(span, start=start, end=end, output=output, required=True)
        by_start[start] = by_end[end] = extended
    return [span for span in by_start.values() if span not in plain_numbers]
