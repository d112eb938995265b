"""Longest-match lookup of lexicon terms in a segmented sentence."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import regex

from ldnmt_fairseq.text.languages.base import Language, Word, join_words
from ldnmt_fairseq.text.spans import Span, compute_word_spans, fold_case

# Matches at an offset inside a Latin word, a number or a grapheme cluster.
# Thai and Lao also write some vowels as letters before or after their consonant.
_INVALID_BOUNDARY = regex.compile(
    r"(?<=[\p{Latin}\d])(?=[\p{Latin}\d])|(?=[\p{M}ะาำๅະາຳຽ]|.[์໌]|.[ิุ]์)|(?<=[เ-ไເ-ໄັัົ]|[ัັົ][่-๋່-໋])"
)
# The minimum length of a term, by the number of its two boundaries that lie inside a word.
# A short term occurs inside a word by chance: 中国 in 发展中国家.
_MIN_TERM_LENGTHS = {1: 2, 2: 3}
_PREFIX_LENGTH = 2


class TermMatcher:
    """Finds the leftmost-longest, non-overlapping occurrences of terms, ignoring case.

    Args:
        terms: Normalized, case-folded terms.
        language: The language of the terms.
        inside_words: Whether a match may start or end inside a word: at a space between syllables,
            or anywhere in an unspaced language. The segmenter does not know user-supplied terms.
    """

    def __init__(self, terms: Iterable[str], language: Language, *, inside_words: bool) -> None:
        self._terms = set(terms)
        lengths_by_prefix = defaultdict(set)
        for term in self._terms:
            lengths_by_prefix[term[:_PREFIX_LENGTH]].add(len(term))
        self._lengths_by_prefix = {
            prefix: sorted(lengths, reverse=True) for prefix, lengths in lengths_by_prefix.items()
        }
        self._splits_at_spaces = inside_words
        self._splits_at_characters = inside_words and not language.has_word_spacing

    def find_terms(self, words: Sequence[Word]) -> list[tuple[Span, str]]:
        """Return each match as its span in `join_words(words)` and its term, from left to right."""
        text = fold_case(join_words(words))
        boundaries = {offset for span in compute_word_spans(words) for offset in span}
        if self._splits_at_spaces:
            boundaries.update(
                offset for space in regex.finditer(" ", text) for offset in space.span()
            )
        matches: list[tuple[Span, str]] = []
        for start in range(len(text)) if self._splits_at_characters else sorted(boundaries):
            if matches and start < matches[-1][0].end:
                continue
            prefix = text[start : start + _PREFIX_LENGTH]
            for length in [*self._lengths_by_prefix.get(prefix, ()), 1]:
                span = Span(start, start + length)
                term = text[start : span.end]
                if (
                    len(term) == length
                    and term in self._terms
                    and self._has_valid_boundaries(span, text, boundaries)
                ):
                    matches.append((span, term))
                    break
        return matches

    def _has_valid_boundaries(self, span: Span, text: str, word_boundaries: set[int]) -> bool:
        inner_offsets = [offset for offset in span if offset not in word_boundaries]
        if not inner_offsets:
            return True
        return (
            self._splits_at_characters
            and not any(_INVALID_BOUNDARY.match(text, offset) for offset in inner_offsets)
            and span.end - span.start >= _MIN_TERM_LENGTHS[len(inner_offsets)]
        )
