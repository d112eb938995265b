"""Word alignment: sampling in both directions, followed by symmetrization."""

import logging
import math
from collections.abc import Sequence
from functools import partial

from ldnmt_fairseq.text.languages.base import Word
from ldnmt_fairseq.text.spans import fold_case
from ldnmt_fairseq.utils.cache import load_or_compute

logger = logging.getLogger(__name__)

type Link = tuple[range, range]
"""An alignment link: a span of source word indices, and a span of target word indices."""

CACHE_VERSION = 1
"""Increment whenever the sampled links change, to invalidate cached ones."""
MIN_ALIGNABLE_PAIR_COUNT = 200
"""The alignment of a smaller corpus is barely better than chance."""
_MAX_SPAN_LENGTH = 3
_MIN_SWEEP_COUNT = 8
_SWEEP_COUNT_SCALE = 5000

type _DirectionalAlignment = list[int]
"""For each word of a sentence, the index of the aligned word in its translation, or -1."""


def align_words(sources: Sequence[list[Word]], targets: Sequence[list[Word]]) -> list[list[Link]]:
    """Return the symmetrized links of each sentence pair, in source order. Case is ignored."""
    corpora = [
        [[fold_case(word.text) for word in words] for words in sentences]
        for sentences in (sources, targets)
    ]
    # With a canonical order, both translation directions share one cache entry.
    sorted_corpora = sorted(corpora)
    alignments = load_or_compute(
        "links", [CACHE_VERSION, sorted_corpora], partial(_align_bidirectionally, *sorted_corpora)
    )
    source_to_target, target_to_source = (
        alignments if sorted_corpora == corpora else reversed(alignments)
    )
    return list(map(_symmetrize_alignments, source_to_target, target_to_source, strict=True))


def compute_sweep_count(pair_count: int) -> int:
    """Return the number of Gibbs sweeps for a corpus. A larger corpus converges in fewer."""
    effective_pair_count = max(pair_count, MIN_ALIGNABLE_PAIR_COUNT)
    return max(_MIN_SWEEP_COUNT, round(_SWEEP_COUNT_SCALE / math.sqrt(effective_pair_count)))


def _align_bidirectionally(
    first_corpus: list[list[str]], second_corpus: list[list[str]]
) -> list[list[_DirectionalAlignment]]:
    """Return the alignments of the words of `first_corpus`, then those of `second_corpus`."""
    from ldnmt_fairseq.alignment.gibbs_sampler import sample_links

    logger.info("aligning the words of %s pairs", f"{len(first_corpus):,}")
    sweep_count = compute_sweep_count(len(first_corpus))
    return [
        sample_links(second_corpus, first_corpus, sweep_count),
        sample_links(first_corpus, second_corpus, sweep_count),
    ]


def _symmetrize_alignments(
    source_to_target: _DirectionalAlignment, target_to_source: _DirectionalAlignment
) -> list[Link]:
    """Intersect the two alignments, and grow each link over adjacent links of their union."""
    return [
        (_grow_span(source_index, source_to_target), _grow_span(target_index, target_to_source))
        for source_index, target_index in enumerate(source_to_target)
        if target_index >= 0 and target_to_source[target_index] == source_index
    ]


def _grow_span(index: int, alignment: _DirectionalAlignment) -> range:
    """Return the contiguous words around `index` that are aligned to the same word."""
    start, stop = index, index + 1
    while start > 0 and alignment[start - 1] == alignment[index]:
        start -= 1
    while stop < len(alignment) and alignment[stop] == alignment[index]:
        stop += 1
    # A long span indicates garbage collection: a rare word attracts untranslated words.
    return range(start, stop) if stop - start <= _MAX_SPAN_LENGTH else range(index, index + 1)
