"""Character spans in a segmented sentence."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ldnmt_fairseq.text.languages.base import Word


class Span(NamedTuple):
    """A half-open range of character offsets."""

    start: int
    end: int


def fold_case(text: str) -> str:
    """Return `text` in lower case. Unlike `str.casefold`, this preserves character offsets."""
    return text.replace("İ", "i").lower()


def compute_word_spans(words: Iterable[Word]) -> list[Span]:
    """Return the span of each word in `join_words(words)`."""
    spans: list[Span] = []
    for word in words:
        start = spans[-1].end + word.has_leading_space if spans else 0
        spans.append(Span(start, start + len(word.text)))
    return spans


def split_words_at_offsets(
    words: Sequence[Word], offsets: Iterable[int]
) -> Iterator[tuple[Word, Span]]:
    """Yield each word with its span, after splitting the words that contain any of `offsets`."""
    sorted_offsets = sorted(set(offsets))
    for word, (start, end) in zip(words, compute_word_spans(words), strict=True):
        inner_offsets = sorted_offsets[
            bisect_right(sorted_offsets, start) : bisect_left(sorted_offsets, end)
        ]
        if not inner_offsets:
            yield word, Span(start, end)
            continue
        has_leading_space = word.has_leading_space
        for left, right in pairwise([start, *inner_offsets, end]):
            substring = word.text[left - start : right - start]
            if text := substring.strip(" "):
                text_start = left + substring.startswith(" ")
                has_leading_space = has_leading_space or text_start > left
                yield (
                    word._replace(text=text, has_leading_space=has_leading_space),
                    Span(text_start, text_start + len(text)),
                )
            has_leading_space = substring.endswith(" ")
