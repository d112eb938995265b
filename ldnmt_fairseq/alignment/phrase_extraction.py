"""Extracting phrase pairs and subword translation probabilities from word alignments."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from ldnmt_fairseq.alignment.word_aligner import Link
from ldnmt_fairseq.text.subword_tokenizer import (
    CASE_MARKER,
    TARGET_PREFIX,
    SubwordsByWord,
    join_subwords,
)

_MAX_TRANSLATION_COUNT = 8
_MAX_SOURCE_PHRASE_LENGTH = 6
_MAX_EXTRA_TARGET_LENGTH = 3


def estimate_subword_translations(
    aligned_pairs: Iterable[tuple[SubwordsByWord, SubwordsByWord, Sequence[Link]]],
) -> dict[str, dict[str, float]]:
    """Estimate lexical translation probabilities between subwords.

    Args:
        aligned_pairs: The source, the target and the word links of each sentence pair.

    Returns:
        For each source subword, its most frequent target subwords, each with the probability that
        it occurs in the aligned target span. A span has several subwords, so the sum can exceed 1.
    """
    source_counts: Counter[str] = Counter()
    link_counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for source, target, links in aligned_pairs:
        source_counts.update(subword for word in source for subword in word)
        for source_span, target_span in links:
            target_subwords = {
                subword: 1
                for index in target_span
                for subword in target[index]
                if subword != CASE_MARKER
            }
            for index in source_span:
                for source_subword in source[index]:
                    link_counts[source_subword].update(target_subwords)
    # Leave-one-out: without the discount, a rare subword would leak its training reference.
    return {
        source_subword: {
            target_subword: round((count - 1) / source_counts[source_subword], 3)
            for target_subword, count in target_counts.most_common(_MAX_TRANSLATION_COUNT)
            if count > 1
        }
        for source_subword, target_counts in link_counts.items()
        if not source_subword.startswith(TARGET_PREFIX)
    }


def extract_phrase_pairs(
    source: SubwordsByWord, target: SubwordsByWord, links: Sequence[Link]
) -> Iterator[Link]:
    """Yield the phrase pairs that are consistent with `links`, which must be in source order.

    A pair is consistent if no link leaves it. Both spans begin and end with an aligned word that is
    not punctuation. The source span has at most 6 words, and the target span at most 3 more.

    Phrases grow one link at a time, and growth stops at the first prefix that exceeds a bound. A
    pair within the bounds is therefore omitted if the target of one of its prefixes is too long.
    """
    is_lexical = [[_is_lexical_word(tuple(word)) for word in side] for side in (source, target)]
    # [side][word index]: the indices of the links that contain the word.
    link_indices: list[list[list[int]]] = [[[] for _ in side] for side in (source, target)]
    for link_index, link in enumerate(links):
        for side, span in enumerate(link):
            for word_index in span:
                link_indices[side][word_index].append(link_index)
    for first_index, (source_span, target_span) in enumerate(links):
        for last_index in range(first_index, len(links)):
            source_span = _merge_spans(source_span, links[last_index][0])
            target_span = _merge_spans(target_span, links[last_index][1])
            if (
                len(source_span) > _MAX_SOURCE_PHRASE_LENGTH
                or len(target_span) > len(source_span) + _MAX_EXTRA_TARGET_LENGTH
            ):
                break
            if all(
                is_lexical[side][span[0]]
                and is_lexical[side][span[-1]]
                and all(
                    first_index <= link_index <= last_index
                    for word_index in span
                    for link_index in link_indices[side][word_index]
                )
                for side, span in enumerate((source_span, target_span))
            ):
                yield source_span, target_span


def _merge_spans(first: range, second: range) -> range:
    return range(min(first.start, second.start), max(first.stop, second.stop))


@lru_cache(maxsize=1 << 16)
def _is_lexical_word(subwords: tuple[str, ...]) -> bool:
    text = join_subwords(subword.removeprefix(TARGET_PREFIX) for subword in subwords)
    return text[:1].isalnum()
