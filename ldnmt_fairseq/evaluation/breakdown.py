"""Scores per sentence, and per bucket of sentence length or word frequency."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from sacrebleu.metrics import CHRF
from sacrebleu.metrics.base import Metric

# Inclusive lower bounds. The last bucket has no upper bound.
_LENGTH_BOUNDS = (0, 10, 20, 30, 40)
_FREQUENCY_BOUNDS = (0, 1, 5, 20, 100, 1000)


def score_by_length(
    metric: Metric,
    lengths: Sequence[int],
    reference_sets: Sequence[list[str]],
    hypotheses: list[str],
) -> dict[str, float]:
    """Return the corpus score of each non-empty bucket of `lengths`, by bucket label."""
    line_buckets = [_find_bucket(_LENGTH_BOUNDS, length) for length in lengths]
    scores = {}
    for bucket, label in enumerate(_format_bucket_labels(_LENGTH_BOUNDS)):
        if indices := [index for index, value in enumerate(line_buckets) if value == bucket]:
            bucket_hypotheses, *bucket_references = (
                [lines[index] for index in indices] for lines in (hypotheses, *reference_sets)
            )
            scores[label] = metric.corpus_score(bucket_hypotheses, bucket_references).score
    return scores


def score_by_frequency(
    word_counts: Mapping[str, int], references: Sequence[list[str]], hypotheses: Sequence[list[str]]
) -> dict[str, float]:
    """Return the word F1 in percent for each frequency bucket that occurs in `references`.

    Args:
        word_counts: The frequency of each word. A missing word has frequency 0.
        references: The words of each reference.
        hypotheses: The words of each hypothesis.
    """

    def find_buckets(words: Iterable[str]) -> list[int]:
        return [_find_bucket(_FREQUENCY_BOUNDS, word_counts.get(word, 0)) for word in words]

    match_counts, reference_counts, hypothesis_counts = (Counter[int]() for _ in range(3))
    for reference, hypothesis in zip(references, hypotheses, strict=True):
        match_counts.update(find_buckets((Counter(reference) & Counter(hypothesis)).elements()))
        reference_counts.update(find_buckets(reference))
        hypothesis_counts.update(find_buckets(hypothesis))
    return {
        label: 200 * match_counts[bucket] / (reference_counts[bucket] + hypothesis_counts[bucket])
        for bucket, label in enumerate(_format_bucket_labels(_FREQUENCY_BOUNDS))
        if reference_counts[bucket]
    }


def compute_sentence_scores(
    reference_sets: Sequence[list[str]], hypotheses: Sequence[str]
) -> list[float]:
    """Return each hypothesis's chrF. Sentence BLEU is too noisy to rank sentences."""
    metric = CHRF()
    return [
        metric.sentence_score(hypothesis, references).score
        for hypothesis, *references in zip(hypotheses, *reference_sets, strict=True)
    ]


def _find_bucket(lower_bounds: Sequence[int], value: int) -> int:
    return bisect_right(lower_bounds, value) - 1


def _format_bucket_labels(lower_bounds: Sequence[int]) -> list[str]:
    labels = [
        f"{start}–{stop - 1}" if stop > start + 1 else str(start)
        for start, stop in pairwise(lower_bounds)
    ]
    return [*labels, f"{lower_bounds[-1]}+"]
