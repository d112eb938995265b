"""The search for the model's rendering of each surrogate in a translation."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import regex

from ldnmt_fairseq.protection.projection import Projector
from ldnmt_fairseq.protection.spans import ProtectedSpan, Segment
from ldnmt_fairseq.text.spans import Span, fold_case

_ATOM = regex.compile(r"\d++(?:[.,]\d++)*+|\p{Latin}++|\S")
_FOLDED_CHARACTERS = str.maketrans("“”«»‘’０１２３４５６７８９", '""""' + "''0123456789")
_NO_SEPARATORS = str.maketrans("", "", ".,")
# How many characters a miscopied surrogate may lie from the aligned position.
_MAX_MISCOPY_DISTANCE = 16
# How many characters the match of a pattern may extend before and after the start of its number.
_MAX_PATTERN_PREFIX_LENGTH, _MAX_PATTERN_LENGTH = 16, 128


class Slot(NamedTuple):
    """The range of a translation that `span.output` replaces, or that is deleted without `span`."""

    target: Span
    span: ProtectedSpan | None


def find_slots(
    segment: Segment, translation: str, get_projector: Callable[[], Projector]
) -> list[Slot]:
    """Return disjoint slots in order, with exactly one for each required span of `segment`.

    `get_projector` aligns `translation`. It is not called if the translation has each surrogate
    as often as the source has.
    """
    source, target = _AtomIndex(segment.text), _AtomIndex(translation)
    groups: defaultdict[tuple[str, str | None], list[ProtectedSpan]] = defaultdict(list)
    for span in segment.spans:
        groups[span.surrogate, span.pattern].append(span)
    slots: list[Slot] = []
    missing: list[ProtectedSpan] = []
    # The longest surrogate first, since "2" would match the start of "2 triệu".
    for surrogate, pattern in sorted(groups, key=lambda key: -len(key[0])):
        spans = groups[surrogate, pattern]
        occurrences = source.find_renderings(surrogate)
        renderings = target.find_renderings(surrogate, pattern)
        by_start = {old.start: new for old, new in zip(occurrences, renderings, strict=False)}
        if renderings and not _is_order_sufficient(spans, by_start, occurrences, renderings):
            by_start = _match_by_alignment(spans, renderings, get_projector())
        matched_slots = [
            Slot(by_start[span.start], span) for span in spans if span.start in by_start
        ]
        missing += (span for span in spans if span.required and span.start not in by_start)
        if spans[0].is_opaque and len(occurrences) <= len(spans):
            matched_slots += (
                Slot(extra, None) for extra in set(renderings) - set(by_start.values())
            )
        for span in spans:
            source.claim(Span(span.start, span.end))
        for slot in matched_slots:
            target.claim(slot.target)
        slots += matched_slots
    for span in missing:
        slots.append(Slot(_find_fallback(span, source, target, get_projector()), span))
        target.claim(slots[-1].target)
    return _restore_positional_order(_separate_slots(slots))


class _AtomIndex:
    """The numbers, Latin-script words and other characters of a text, without case."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._folded = _fold_rendering(text)
        self.atoms = [Span(*match.span()) for match in _ATOM.finditer(self._folded)]
        self._atom_starts = {atom.start for atom in self.atoms}
        self._ends = {atom.end for atom in self.atoms}
        self._claimed: set[int] = set()
        self._starts: defaultdict[str, list[int]] = defaultdict(list)
        for start, end in self.atoms:
            self._starts[self._folded[start:end].translate(_NO_SEPARATORS)].append(start)

    def __contains__(self, atom: str) -> bool:
        return any(
            self._folded.startswith(fold_case(atom), start) for start in self._find_starts(atom)
        )

    def find_renderings(self, surrogate: str, pattern: str | None = None) -> list[Span]:
        """Return the disjoint, unclaimed occurrences of `surrogate`, or of `pattern` if given."""
        folded = _fold_rendering(surrogate)
        renderings: list[Span] = []
        number = regex.search(r"\d.*", folded) if pattern else None
        for start in self._find_starts(number[0] if number else folded):
            if pattern is None:
                end = start + len(folded) * self._folded.startswith(folded, start)
                rendering = Span(start, end) if start < end and end in self._ends else None
            else:
                rendering = self.match_pattern(pattern, start)
            is_disjoint = rendering and (not renderings or renderings[-1].end <= rendering.start)
            if rendering and is_disjoint and self.is_free(rendering):
                renderings.append(rendering)
        return renderings

    def match_pattern(self, pattern: str, offset: int) -> Span | None:
        """Return the match of `pattern` that covers the atom at `offset`, and splits no atom."""
        window = max(offset - _MAX_PATTERN_PREFIX_LENGTH, 0), offset + _MAX_PATTERN_LENGTH
        for match in regex.compile(pattern).finditer(self.text, *window, overlapped=True):
            start, end = match.span()
            if start <= offset < end and start in self._atom_starts and end in self._ends:
                return Span(start, end)
        return None

    def is_free(self, span: Span) -> bool:
        return self._claimed.isdisjoint(range(*span))

    def claim(self, span: Span) -> None:
        self._claimed.update(range(*span))

    def _find_starts(self, text: str) -> Sequence[int]:
        first_atom = _ATOM.search(fold_case(text))
        return self._starts.get(first_atom[0].translate(_NO_SEPARATORS), ()) if first_atom else ()


def _fold_rendering(text: str) -> str:
    return fold_case(text).translate(_FOLDED_CHARACTERS)


def _is_order_sufficient(
    spans: Sequence[ProtectedSpan],
    by_start: dict[int, Span],
    occurrences: Sequence[Span],
    renderings: Sequence[Span],
) -> bool:
    """Whether matching the occurrences of one surrogate in order is as good as any matching."""
    if any(span.start not in by_start for span in spans):
        return False
    outputs = {span.output for span in spans}
    if spans[0].pattern is None and outputs == {spans[0].surrogate}:
        return True
    return len(outputs) == 1 and len(spans) == len(occurrences) == len(renderings)


def _match_by_alignment(
    spans: Sequence[ProtectedSpan], renderings: Sequence[Span], projector: Projector
) -> dict[int, Span]:
    """Map the start of each span to the free rendering nearest to its aligned position."""
    candidates = []
    for span in spans:
        offset = projector.locate_translation(Span(span.start, span.end))
        index = bisect_left(renderings, (offset,))
        for rendering in renderings[max(index - 2, 0) : index + 2]:
            candidates.append((abs(rendering.start - offset), span.start, rendering))
    matched: dict[int, Span] = {}
    used = set()
    for _, start, rendering in sorted(candidates):
        if start not in matched and rendering not in used:
            matched[start] = rendering
            used.add(rendering)
    return matched


def _find_fallback(
    span: ProtectedSpan, source: _AtomIndex, target: _AtomIndex, projector: Projector
) -> Span:
    """Return the miscopied surrogate near the aligned position, or an empty range to insert at."""
    offset = projector.locate_translation(Span(span.start, span.end))
    first, last = (
        bisect_left(target.atoms, (offset + distance,))
        for distance in (-_MAX_MISCOPY_DISTANCE, _MAX_MISCOPY_DISTANCE)
    )
    for atom in sorted(target.atoms[first:last], key=lambda atom: abs(atom.start - offset)):
        text = target.text[atom.start : atom.end]
        if _resembles_surrogate(text, span) and text not in source:
            extended = target.match_pattern(span.pattern, atom.start) if span.pattern else None
            if target.is_free(extended or atom):
                return extended or atom
    offset = projector.locate_boundary(span.start)
    return Span(offset, offset)


def _resembles_surrogate(atom: str, span: ProtectedSpan) -> bool:
    if span.surrogate[0].isdecimal():
        return atom[0].isdecimal()
    return span.is_opaque and atom[0] == span.surrogate[0] and (atom[1:2].isupper() or not atom[1:])


def _separate_slots(slots: Sequence[Slot]) -> list[Slot]:
    """Sort `slots`, and move an insertion that lies inside another slot to that slot's end."""
    ordered: list[Slot] = []
    for target, span in sorted(
        slots, key=lambda slot: (slot.target, slot.span and slot.span.start)
    ):
        if ordered and target.start < (end := ordered[-1].target.end):
            target = Span(end, end)
        ordered.append(Slot(target, span))
    return ordered


def _restore_positional_order(slots: Sequence[Slot]) -> list[Slot]:
    """Fill the slots of positional placeholders in source order, as their arguments arrive."""
    positional = [span for _, span in slots if span and span.is_positional]
    in_order = iter(sorted(positional, key=lambda span: span.start))
    return [
        Slot(target, next(in_order) if span and span.is_positional else span)
        for target, span in slots
    ]
