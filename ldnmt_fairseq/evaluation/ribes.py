"""RIBES (Isozaki et al. 2010), a metric based on the rank correlation of word order."""

import math
from collections.abc import Sequence

from ldnmt_fairseq.evaluation.word_order import compute_concordant_fraction

# The exponents of the unigram precision and of the brevity penalty.
ALPHA, BETA = 0.25, 0.10
# Bounds the time for a degenerate, repetitive hypothesis, in which no context is unique.
_MAX_CONTEXT_LENGTH = 32


def compute_ribes(hypothesis: Sequence[str], reference: Sequence[str]) -> float:
    """Return the score of one tokenized sentence, from 0 to 1."""
    positions = _find_reference_positions(hypothesis, reference)
    if len(positions) < 2:
        normalized_tau = float(len(positions) == len(reference) == 1)
    else:
        normalized_tau = compute_concordant_fraction(positions)
    if not normalized_tau:
        return 0.0
    precision = len(positions) / len(hypothesis)
    brevity_penalty = min(1.0, math.exp(1 - len(reference) / len(hypothesis)))
    return normalized_tau * precision**ALPHA * brevity_penalty**BETA


def _find_reference_positions(hypothesis: Sequence[str], reference: Sequence[str]) -> list[int]:
    """Align each hypothesis word that starts or ends an n-gram that is unique in both sentences."""
    reference_words, positions = set(reference), {}
    unaligned_indices = [index for index, word in enumerate(hypothesis) if word in reference_words]
    for context_length in range(_MAX_CONTEXT_LENGTH + 1):
        if not unaligned_indices:
            break
        reference_ngrams = _index_unique_ngrams(reference, context_length + 1)
        reference_starts = {
            start: reference_ngrams[ngram]
            for ngram, start in _index_unique_ngrams(hypothesis, context_length + 1).items()
            if ngram in reference_ngrams
        }
        for index in unaligned_indices:
            if index - context_length in reference_starts:
                positions[index] = reference_starts[index - context_length] + context_length
            elif index in reference_starts:
                positions[index] = reference_starts[index]
        unaligned_indices = [index for index in unaligned_indices if index not in positions]
    return [positions[index] for index in sorted(positions)]


def _index_unique_ngrams(words: Sequence[str], order: int) -> dict[tuple[str, ...], int]:
    """Map each n-gram that occurs exactly once to its start index."""
    starts: dict[tuple[str, ...], int] = {}
    for start in range(len(words) - order + 1):
        ngram = tuple(words[start : start + order])
        starts[ngram] = -1 if ngram in starts else start
    return {ngram: start for ngram, start in starts.items() if start >= 0}
