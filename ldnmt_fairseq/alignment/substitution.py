"""Replacing aligned word spans, for data augmentation."""

from collections.abc import Iterable, Sequence

from ldnmt_fairseq.alignment.word_aligner import Link
from ldnmt_fairseq.text.languages.base import Word


def select_disjoint_links(links: Iterable[Link], max_count: int) -> list[Link]:
    """Greedily select up to `max_count` of `links` that overlap on neither side."""
    selected_links: list[Link] = []
    source_indices: set[int] = set()
    target_indices: set[int] = set()
    for source_span, target_span in links:
        if (
            len(selected_links) < max_count
            and source_indices.isdisjoint(source_span)
            and target_indices.isdisjoint(target_span)
        ):
            selected_links.append((source_span, target_span))
            source_indices.update(source_span)
            target_indices.update(target_span)
    return selected_links


def substitute_spans(
    words: Sequence[Word], replacements: Iterable[tuple[range, list[Word]]]
) -> list[Word]:
    """Return `words` with each of the disjoint spans in `replacements` replaced by its new words.

    A replacement inherits the leading space of its span, and sentence-initial capitalization.
    """
    new_sentence = list(words)
    # From right to left, so that the remaining indices stay valid.
    for span, new_words in sorted(replacements, key=lambda replacement: -replacement[0].start):
        old_word = words[span.start]
        is_capitalized = span.start == 0 and old_word.text[0].isupper()
        first_words = [
            word._replace(
                text=capitalize_first_letter(word.text) if is_capitalized else word.text,
                has_leading_space=old_word.has_leading_space,
            )
            for word in new_words[:1]
        ]
        new_sentence[span.start : span.stop] = first_words + new_words[1:]
    return new_sentence


def capitalize_first_letter(text: str) -> str:
    """Unlike `str.capitalize`, preserve the case of the other letters."""
    return text[:1].upper() + text[1:]
