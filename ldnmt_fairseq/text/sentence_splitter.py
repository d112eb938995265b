"""Splitting a line into sentences, and an overlong sentence into clauses.

A model that was trained on single sentences tends to omit much of a multi-sentence input.
"""

from collections.abc import Container, Sequence
from enum import IntEnum

import regex

from ldnmt_fairseq.text.abbreviations import ends_with_abbreviation
from ldnmt_fairseq.text.languages.base import Word
from ldnmt_fairseq.text.subword_tokenizer import (
    CASE_MARKER,
    SPACE_MARKER,
    TARGET_PREFIX,
    join_subwords,
)

_CLOSING_DELIMITERS = '”’»)」』"'
_PUNCTUATION = ".!?。।។။…,;:、"
# These patterns match the context of a candidate boundary, which is represented by NUL.
_SENTENCE_END = regex.compile(
    rf"[。।។။][{_CLOSING_DELIMITERS}]?\0"
    r"|[!?]\0 ?[“「]?\p{Lo}"
    r"|……\0(?!等)\p{Han}"
    rf"|[!?…] ?[{_CLOSING_DELIMITERS}]?\0 [\"“« ]*[\p{{Lu}}\d]"
)
# In a script without case, a period before a digit marks an abbreviation: "พ.ศ. 2560".
_PERIOD_END = regex.compile(
    rf"\. ?[{_CLOSING_DELIMITERS}]?\0 [\"“« ]*\p{{Lu}}"
    rf"|(?<![\p{{Lo}}\pM])\. ?[{_CLOSING_DELIMITERS}]?\0 [\"“« ]*\d"
)
_CLAUSE_END = regex.compile(rf"[{_PUNCTUATION}][{_CLOSING_DELIMITERS}]?\0[^!-~]|[;、]\0")
_CONTEXT_SUBWORD_COUNT = 8
_MIN_SENTENCE_SUBWORD_COUNT = 4
_MIN_SENTENCE_WORD_COUNT = 3
_CONTINUATION_BYTE_PREFIXES = ("<0x8", "<0x9", "<0xA", "<0xB")


class _Boundary(IntEnum):
    """The type of the boundary between two subwords, from the worst split point to the best."""

    INSIDE_WORD = 0
    UNSPACED = 1
    SPACE = 2
    CLAUSE = 3
    SENTENCE = 4


def find_segment_boundaries(
    subwords: Sequence[str], max_length: int, abbreviations: Container[str] = ()
) -> list[int]:
    """Split a line into sentences, and those into segments of at most `max_length` subwords.

    Args:
        subwords: The subwords of the line.
        max_length: The maximum number of subwords in a segment.
        abbreviations: The training sources' abbreviations, in addition to the common ones.

    Returns:
        Increasing subword indices, from 0 to `len(subwords)`.
    """
    boundaries = [0]
    for end in _find_sentence_ends(subwords, _MIN_SENTENCE_SUBWORD_COUNT, abbreviations):
        while end - (start := boundaries[-1]) > max_length:
            # Prefer the midpoint of the next two segments, to avoid a very short last segment.
            midpoint = start + min(end - start, 2 * max_length) // 2
            margin = max(max_length // 4, 1)
            candidates = range(start + margin, min(start + max_length, end - margin) + 1)
            boundaries.append(
                max(
                    candidates,
                    key=lambda index: (
                        _classify_boundary(subwords, index, abbreviations),
                        -abs(index - midpoint),
                    ),
                )
            )
        boundaries.append(end)
    return boundaries


def find_sentence_boundaries(words: Sequence[Word]) -> list[int]:
    """Return the word indices at which sentences start or end, from 0 to `len(words)`."""
    tokens = [
        (" " * word.has_leading_space + word.text).replace(" ", SPACE_MARKER) for word in words
    ]
    return [0, *_find_sentence_ends(tokens, _MIN_SENTENCE_WORD_COUNT, ())]


def _find_sentence_ends(
    tokens: Sequence[str], min_length: int, abbreviations: Container[str]
) -> list[int]:
    boundaries = [0]
    for index in range(min_length, len(tokens) - min_length + 1):
        if (
            tokens[index - 1][-1] in _PUNCTUATION + _CLOSING_DELIMITERS
            and index - boundaries[-1] >= min_length
            and _classify_boundary(tokens, index, abbreviations) == _Boundary.SENTENCE
        ):
            boundaries.append(index)
    return [*boundaries[1:], len(tokens)] if tokens else []


def _classify_boundary(
    tokens: Sequence[str], index: int, abbreviations: Container[str]
) -> _Boundary:
    """Classify the boundary before `tokens[index]`."""
    previous_token, next_token = tokens[index - 1], tokens[index]
    if (
        previous_token in (CASE_MARKER, SPACE_MARKER)
        or previous_token.endswith("@@")
        or next_token.startswith(_CONTINUATION_BYTE_PREFIXES)
    ):
        return _Boundary.INSIDE_WORD
    # An inline target term attaches to the preceding words, unless punctuation intervenes.
    if next_token[0] in _PUNCTUATION + _CLOSING_DELIMITERS or (
        next_token.startswith(TARGET_PREFIX) and previous_token[-1] not in _PUNCTUATION
    ):
        return _Boundary.INSIDE_WORD
    left_tokens = tokens[max(index - _CONTEXT_SUBWORD_COUNT, 0) : index]
    right_tokens = tokens[index : index + _CONTEXT_SUBWORD_COUNT]
    first_text_index = int(next_token == CASE_MARKER and len(right_tokens) > 1)
    has_space = right_tokens[first_text_index].startswith(SPACE_MARKER)
    left_text, right_text = join_subwords(left_tokens), join_subwords(right_tokens)
    context = f"{left_text}\0{' ' * has_space}{right_text}"
    if _SENTENCE_END.search(context):
        return _Boundary.SENTENCE
    if period := _PERIOD_END.search(context):
        is_abbreviation = ends_with_abbreviation(context[: period.start()], abbreviations)
        return _Boundary.UNSPACED if is_abbreviation else _Boundary.SENTENCE
    if _CLAUSE_END.search(context):
        return _Boundary.CLAUSE
    if has_space:
        return _Boundary.SPACE
    is_ascii = (left_text[-1:] + right_text[:1]).isascii()
    return _Boundary.INSIDE_WORD if is_ascii else _Boundary.UNSPACED
