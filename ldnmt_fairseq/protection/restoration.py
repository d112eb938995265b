"""Restoration of a segment's protected spans and markup in the model's output."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

import regex

from ldnmt_fairseq.protection.alignment import Link
from ldnmt_fairseq.protection.markup import insert_elements
from ldnmt_fairseq.protection.projection import Projector, TargetWord, assign_links
from ldnmt_fairseq.protection.slots import Slot, find_slots
from ldnmt_fairseq.protection.spans import Segment
from ldnmt_fairseq.protection.surrogates import JOINING_CHARACTER
from ldnmt_fairseq.text.languages.base import GRAPHEME, Language
from ldnmt_fairseq.text.spans import Span

_WORD = regex.compile(rf"\d++(?:[.,:]\d++)++|\w++|{GRAPHEME}")
_REPEATED_SPACES = regex.compile(" {2,}")
# A reader or a link detector could not tell where such an address ends in text without spaces.
_ADDRESS = regex.compile(r"\w(?:://|[.@]\w)")


def restore_segment(
    segment: Segment, translation: str, language: Language, align: Callable[[str], Sequence[Link]]
) -> str:
    """Return `translation` with each required span and each element of `segment` exactly once.

    Args:
        segment: The segment whose `text` was translated.
        translation: The model's detokenized output.
        language: The target language.
        align: Aligns a slightly edited `translation` with `segment.text`. It is called at most
            once, and only if the surrogates do not determine all positions.
    """
    # The model has read none of these, so it has invented any that it wrote.
    for text in segment.protected_texts:
        if text in translation:
            translation = _REPEATED_SPACES.sub(" ", translation.replace(text, " ")).strip(" ")
    if not segment.spans and not segment.elements:
        return translation
    get_links = cache(lambda: align(translation))

    @cache
    def get_projector() -> Projector:
        return Projector(_build_words(translation, [], language, get_links()))

    slots = find_slots(segment, translation, get_projector)
    words = _build_words(translation, slots, language, get_links() if segment.elements else None)
    return insert_elements(segment.text, segment.elements, words)


def _build_words(
    translation: str, slots: Sequence[Slot], language: Language, links: Sequence[Link] | None
) -> list[TargetWord]:
    """Split `translation` into words, with the output of each slot as one word.

    Without `links`, the text between two slots is not split.
    """
    words: list[TargetWord] = []
    position = 0
    follows_insertion = False

    def append_word(word: TargetWord, is_inserted: bool = False) -> None:
        nonlocal follows_insertion
        if words and _needs_space(words[-1], word, language, is_inserted or follows_insertion):
            word.space = word.space or " "
        words.append(word)
        follows_insertion = is_inserted

    for (slot_start, slot_end), span in [*slots, Slot(Span(*[len(translation)] * 2), None)]:
        gap = Span(position, slot_start)
        for start, end in _find_words(translation, gap, language, split=links is not None):
            append_word(TargetWord(translation[start:end], start, translation[position:start]))
            position = end
        if span is not None:
            space = translation[position:slot_start]
            append_word(TargetWord(span.output, slot_start, space, span), slot_start == slot_end)
        else:
            follows_insertion = True
        position = slot_end
    assign_links(words, links or ())
    return words


def _find_words(text: str, bounds: Span, language: Language, *, split: bool) -> Iterator[Span]:
    part = text[bounds.start : bounds.end]
    if not split:
        words = [part.strip()] if part.strip() else []
    elif language.has_word_spacing:
        words = _WORD.findall(part)
    else:
        words = [word.text for chunk in part.split() for word in language.segment(chunk)]
    position = bounds.start
    for word in words:
        start = text.index(word, position)
        position = start + len(word)
        yield Span(start, position)


def _needs_space(left: TargetWord, right: TargetWord, language: Language, is_edited: bool) -> bool:
    """Whether two words need a space, where `is_edited` means that they became adjacent."""
    spans = [word.span for word in (left, right) if word.span is not None]
    if not (is_edited or spans) or not all(span.required for span in spans):
        return False
    last = "a" if left.span else left.text[-1]
    first = "a" if right.span else right.text[0]
    if is_edited and language.has_word_spacing:
        return first.isalnum() and last not in "([“«"
    if any(span.is_opaque and _ADDRESS.search(span.output) for span in spans):
        return last.isalnum() and first.isalnum()
    is_opaque = any(span.is_opaque for span in spans)
    return (is_edited or is_opaque) and all(map(JOINING_CHARACTER.match, (last, first)))
