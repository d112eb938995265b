"""Parsing user-supplied source factors (`--tags`): one tag for each space-separated word."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.text.subword_tokenizer import SPACE_MARKER

NO_TAG = "_"
"""The factor value of an untagged word."""
AUXILIARY_FACTOR = "second"
"""The factor whose tagged words form the auxiliary sequence, such as a retrieved template."""

_UNKNOWN_SYMBOL = "<unk>"
_CONTINUATION_MARKER = "@@"


def validate_factor_names(names: Iterable[str]) -> None:
    """Reject factor names that are unsafe in file names and state-dict keys."""
    for name in names:
        if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
            raise InputError(
                f"a --tags name must be an ASCII letter followed by letters, digits or _, "
                f"got {name!r}"
            )


def parse_tag_line(line: str, word_count: int, location: str) -> list[str]:
    """Split `line` into exactly `word_count` tags. `location` names its file and line number."""
    tags = line.split()
    if len(tags) != word_count:
        raise InputError(
            f"{location}: {word_count} words but {len(tags)} tags; "
            "provide one tag for each space-separated word"
        )
    return tags


def expand_tags_to_subwords(line: str, subwords: Sequence[str], location: str) -> list[str]:
    """Return the result of `align_tags_to_subwords`, with `NO_TAG` for an ambiguous tag."""
    return [tag or NO_TAG for tag in align_tags_to_subwords(line, subwords, location)]


def align_tags_to_subwords(
    line: str, subwords: Sequence[str], location: str, *, has_space_markers: bool = False
) -> list[str | None]:
    """Return one tag for each subword of pre-tokenized text.

    `<unk>` has lost its boundary marker, so the tag count determines how many of the unknown
    boundaries separate words. A subword whose tag depends on which of them do gets None.

    Args:
        line: One tag per subword, or one tag per word.
        subwords: Tokens whose word boundaries are marked by `@@` or `▁`.
        location: The file and line number, for error messages.
        has_space_markers: Whether the marker is `▁`, in case the first subword is `<unk>`.
    """
    tags = line.split()
    if len(tags) == len(subwords):
        return [*tags]
    word_starts = _find_word_starts(subwords, has_space_markers=has_space_markers)
    known_count, unknown_count = word_starts.count(True), word_starts.count(None)
    word_count = min(max(len(tags), known_count), known_count + unknown_count)
    parse_tag_line(line, word_count, location)
    missing_count = word_count - known_count
    run_indices = list(accumulate((left != right for left, right in pairwise(tags)), initial=0))
    subword_tags: list[str | None] = []
    known_index, unknown_prefix_count = -1, 0
    for is_start in word_starts:
        known_index += is_start is True
        unknown_prefix_count += is_start is None
        min_index = known_index + max(0, missing_count - (unknown_count - unknown_prefix_count))
        max_index = known_index + min(missing_count, unknown_prefix_count)
        is_determined = run_indices[min_index] == run_indices[max_index]
        subword_tags.append(tags[min_index] if is_determined else None)
    return subword_tags


def detect_space_markers(symbols: Sequence[str]) -> bool:
    """Return whether the `symbols` of a dictionary mark word boundaries by `▁`, not by `@@`."""
    return any(symbol.startswith(SPACE_MARKER) for symbol in symbols) and not any(
        symbol.endswith(_CONTINUATION_MARKER) for symbol in symbols
    )


def _find_word_starts(subwords: Sequence[str], *, has_space_markers: bool) -> list[bool | None]:
    """Return whether each subword begins a word, or None if the marker was in an `<unk>`."""
    if not subwords:
        return []
    first = subwords[0]
    if first.startswith(SPACE_MARKER) or (has_space_markers and first == _UNKNOWN_SYMBOL):
        markers = [(subword, subword.startswith(SPACE_MARKER)) for subword in subwords[1:]]
    else:
        markers = [(left, not left.endswith(_CONTINUATION_MARKER)) for left in subwords[:-1]]
    return [True, *(None if symbol == _UNKNOWN_SYMBOL else start for symbol, start in markers)]


def find_word_ends(line: str) -> list[int]:
    """Return the offset after each word of `line.split()`, which are the words that have tags."""
    ends = [0]
    for word in line.split():
        ends.append(line.index(word, ends[-1]) + len(word))
    return ends[1:]
