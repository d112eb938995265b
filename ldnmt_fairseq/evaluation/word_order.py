"""Rank correlation between the word orders of a sentence and its translation."""

import math
from bisect import bisect_left, insort
from collections.abc import Sequence

from ldnmt_fairseq.alignment.word_aligner import Link


def compute_concordant_fraction(positions: Sequence[int]) -> float:
    """Return the fraction of all pairs of two or more `positions` that strictly ascend."""
    concordant_count, sorted_prefix = 0, list[int]()
    for position in positions:
        concordant_count += bisect_left(sorted_prefix, position)
        insort(sorted_prefix, position)
    return concordant_count / math.comb(len(positions), 2)


def compute_kendall_tau(links: Sequence[Link]) -> float | None:
    """Return Kendall's tau for `links` in source order, or None if there are fewer than two."""
    if len(links) < 2:
        return None
    return 2 * compute_concordant_fraction([target_span.start for _, target_span in links]) - 1
