"""Reinsertion of tags and symbols between the words of a translation."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ldnmt_fairseq.protection.projection import ProjectedRange, Projector, TargetWord
from ldnmt_fairseq.protection.spans import Element, SpanKind
from ldnmt_fairseq.text.spans import Span

_SUFFIX_SYMBOLS = "™®©℠°℃℉"


class _Insertion(NamedTuple):
    """An element's opening or closing text, which precedes the word at `word_index`."""

    word_index: int
    element: Element
    is_closing: bool = False


def insert_elements(source: str, elements: Sequence[Element], words: Sequence[TargetWord]) -> str:
    """Join `words`, with each element of the segment text `source` at its aligned position.

    Children stay inside their parent and siblings do not overlap, so the result is well nested.
    """
    placer = _ElementPlacer(source, words)
    insertions = defaultdict(list)
    for insertion in placer.place_elements(elements, ProjectedRange(0, len(words))):
        insertions[insertion.word_index].append(insertion)
    parts = []
    for index, word in enumerate([*words, TargetWord("", 0, "")]):
        parts += [_render_boundary(insertions.get(index, ()), word.space), word.text]
    return "".join(parts).strip(" ")


class _ElementPlacer:
    def __init__(self, source: str, words: Sequence[TargetWord]) -> None:
        self._source, self._words = source, words
        self._projector = Projector(words)

    def place_elements(
        self, elements: Sequence[Element], bounds: ProjectedRange, parent_text: str | None = None
    ) -> Iterator[_Insertion]:
        """Yield the insertions for sibling `elements` within `bounds`, in output order."""
        ranges: dict[int, ProjectedRange] = {}
        occupied: dict[int, ProjectedRange] = {}
        texts = [self._source[element.start : element.end].strip() for element in elements]
        # A short pair has few candidate words, so it is projected first.
        for number in sorted(range(len(elements)), key=lambda number: len(texts[number])):
            if not texts[number]:
                continue
            if texts[number] == parent_text:
                ranges[number] = bounds
            elif projected := self._project_pair(elements[number], texts[number], bounds, occupied):
                ranges[number] = projected
            else:
                continue
            occupied |= dict.fromkeys(range(*ranges[number]), ranges[number])
        index = bounds.start
        for number, element in enumerate(elements):
            if number not in ranges:
                # Single tags keep their order, since they may pair with tags of other segments.
                index = min(max(index, self._project_point(element)), bounds.end)
                if (sibling := occupied.get(index)) and index > sibling.start:
                    index = sibling.end
                ranges[number] = ProjectedRange(index, index)
        for number in sorted(ranges, key=lambda number: (ranges[number], number)):
            element = elements[number]
            yield _Insertion(ranges[number].start, element)
            yield from self.place_elements(element.children, ranges[number], texts[number])
            if element.closing:
                yield _Insertion(ranges[number].end, element, is_closing=True)

    def _project_pair(
        self,
        element: Element,
        text: str,
        bounds: ProjectedRange,
        occupied: dict[int, ProjectedRange],
    ) -> ProjectedRange | None:
        """Project the enclosed `text`. Each end has a punctuation mark only if `text` has one."""
        word_range = self._projector.project_range(
            Span(element.start, element.end), bounds, occupied
        )
        if word_range is None:
            return None
        start, end = word_range
        while text[0].isalnum() and end - start > 1 and self._is_punctuation(start):
            start += 1
        while text[-1].isalnum() and end - start > 1 and self._is_punctuation(end - 1):
            end -= 1
        if (
            not (text[-1].isalnum() or self._is_punctuation(end - 1))
            and end < bounds.end
            and end not in occupied
        ):
            end += self._is_punctuation(end)
        return ProjectedRange(start, end)

    def _project_point(self, element: Element) -> int:
        if element.opening[0] in _SUFFIX_SYMBOLS and not element.space_before:
            previous_character = Span(element.start - 1, element.start)
            bounds = ProjectedRange(0, len(self._words))
            if word_range := self._projector.project_range(previous_character, bounds):
                return word_range.end
        index = self._projector.project_offset(element.start)
        # What separates two parts of the source also separates two parts of the translation.
        if 0 < element.start < len(self._source):
            return max(min(index, len(self._words) - 1), 1)
        return index

    def _is_punctuation(self, index: int) -> bool:
        return not any(map(str.isalnum, self._words[index].text))


def _render_boundary(insertions: Sequence[_Insertion], space: str) -> str:
    """Return the text between two words, which the translation separates by `space`."""
    parts = [""]
    for _, element, is_closing in insertions:
        if is_closing:
            parts.append(element.closing)
        elif element.closing:
            parts += [space if parts[-1] != " " else "", element.opening]
            space = ""
        else:
            if element.space_before and parts[-1] != " ":
                parts.append(" ")
            parts.append(element.opening)
            if element.space_after:
                parts.append(" ")
            if element.space_before or element.space_after or element.kind is SpanKind.SEPARATOR:
                space = ""
    return "".join(parts) + space
