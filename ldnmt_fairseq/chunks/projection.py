"""Step 4: projecting the source chunks onto the target sentence."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise, starmap
from operator import attrgetter

from ldnmt_fairseq.chunks.match_candidates import MatchDictionary, WordMatch

_MAX_MERGED_CHUNK_COUNT = 3
# The values below were tuned on benchmarks/chunk_labels/dev.jsonl.
# A discontiguous or reordered run with a lower weight is removed as a spurious match.
_MIN_REORDERED_RUN_WEIGHT = 1.5
# The terms of a boundary's score.
_PUNCTUATION_BONUS = 4.0
_FUNCTION_WORD_BONUS = 1.5
_COMPOUND_SPLIT_PENALTY = 3.0
_PENALTY_PER_OFFSET_WORD = 0.6
# The terms of the best boundary's uncertainty. Above the maximum, the two chunks are merged.
_UNCERTAINTY_PER_UNLINKED_TARGET_WORD = 1.0
_UNCERTAINTY_PER_UNLINKED_SOURCE_WORD = 0.5
_LOW_WEIGHT_UNCERTAINTY = 2.0
_MAX_BOUNDARY_UNCERTAINTY = 1.5


@dataclass(slots=True)
class _Run:
    """A range of target words whose consecutive matches all belong to one source chunk."""

    chunk_index: int
    start: int
    end: int
    weight: float


@dataclass(frozen=True)
class WordSequence:
    """The words of a sentence, with one item per word in each list."""

    forms: list[str]
    follows_punctuation: list[bool]


def project_chunks(
    chunks: Sequence[range],
    matches: Sequence[WordMatch],
    source: WordSequence,
    target: WordSequence,
    dictionary: MatchDictionary,
) -> list[tuple[range, range]]:
    """Project the source `chunks` onto `target` through the resolved `matches`.

    Adjacent chunks are merged if their projections interleave or their boundary is uncertain.
    A chunk whose projection remains discontiguous is omitted.

    Returns:
        Pairs of source and target word ranges, in source order.
    """
    chunk_indices = [index for index, chunk in enumerate(chunks) for _ in chunk]
    runs = _remove_outlier_runs(
        _Run(chunk_indices[source_index], start, end, weight)
        for weight, source_index, start, end in sorted(matches, key=attrgetter("target_start"))
    )
    if not runs:
        return []
    chunks_by_index, target_length = dict(enumerate(chunks)), len(target.forms)
    runs = _merge_interleaved_chunks(runs, chunks_by_index)
    _merge_unlinked_chunks(runs, chunks_by_index, target_length)
    linked_indices = {match.source_index for match in matches}
    is_unlinked_content_word = [
        index not in linked_indices and form not in dictionary.function_words.source_words
        for index, form in enumerate(source.forms)
    ]
    unlinked_counts = {
        index: sum(is_unlinked_content_word[chunk.start : chunk.stop])
        for index, chunk in chunks_by_index.items()
    }
    run_counts = Counter(run.chunk_index for run in runs)
    run_chunks = [
        chunks_by_index[run.chunk_index] if run_counts[run.chunk_index] == 1 else None
        for run in runs
    ]
    source_ranges, boundaries = run_chunks[:1], [0]
    for (left, right), chunk in zip(pairwise(runs), run_chunks[1:], strict=True):
        boundary, uncertainty = _find_boundary(left, right, unlinked_counts, target, dictionary)
        previous, is_uncertain = source_ranges[-1], uncertainty > _MAX_BOUNDARY_UNCERTAINTY
        if is_uncertain and previous and chunk and _are_adjacent(previous, chunk):
            source_ranges[-1] = _merge_ranges([previous, chunk])
        else:
            source_ranges.append(chunk)
            boundaries.append(boundary)
    target_ranges = starmap(range, pairwise([*boundaries, target_length]))
    pairs = zip(source_ranges, target_ranges, strict=True)
    return sorted(
        ((source_range, target_range) for source_range, target_range in pairs if source_range),
        key=lambda pair: pair[0].start,
    )


def _are_adjacent(first: range, second: range) -> bool:
    return first.stop == second.start or second.stop == first.start


def _merge_ranges(ranges: Sequence[range]) -> range:
    return range(min(item.start for item in ranges), max(item.stop for item in ranges))


def _coalesce_runs(runs: Iterable[_Run]) -> list[_Run]:
    coalesced: list[_Run] = []
    for run in runs:
        if coalesced and coalesced[-1].chunk_index == run.chunk_index:
            coalesced[-1].end = run.end
            coalesced[-1].weight += run.weight
        else:
            coalesced.append(run)
    return coalesced


def _remove_outlier_runs(initial_runs: Iterable[_Run]) -> list[_Run]:
    """Remove low-weight runs that are reordered or discontiguous, lowest weight first."""
    runs = _coalesce_runs(initial_runs)
    while True:
        run_counts = Counter(run.chunk_index for run in runs)
        indices = [-1, *(run.chunk_index for run in runs), math.inf]
        outliers = [
            run
            for run, previous, following in zip(runs, indices, indices[2:], strict=False)
            if run.weight < _MIN_REORDERED_RUN_WEIGHT
            and (run_counts[run.chunk_index] > 1 or not previous < run.chunk_index < following)
        ]
        if not outliers:
            return runs
        outlier = min(outliers, key=attrgetter("weight"))
        runs = _coalesce_runs(run for run in runs if run is not outlier)


def _merge_interleaved_chunks(runs: list[_Run], chunks: dict[int, range]) -> list[_Run]:
    """Merge adjacent `chunks` whose runs interleave into the first of them, in place."""
    position = 0
    while position < len(runs):
        window = [
            run.chunk_index for run in runs[position : position + 2 * _MAX_MERGED_CHUNK_COUNT]
        ]
        last_offset = max(offset for offset, index in enumerate(window) if index == window[0])
        indices = sorted(set(window[: last_offset + 1]))
        spanned_indices = [index for index in range(indices[0], indices[-1] + 1) if index in chunks]
        if not last_offset or spanned_indices != indices or len(indices) > _MAX_MERGED_CHUNK_COUNT:
            position += 1
            continue
        chunks[indices[0]] = _merge_ranges([chunks[indices[0]], *map(chunks.pop, indices[1:])])
        for run in runs:
            if run.chunk_index in indices:
                run.chunk_index = indices[0]
        runs, position = _coalesce_runs(runs), max(position - 1, 0)
    return runs


def _merge_unlinked_chunks(runs: list[_Run], chunks: dict[int, range], target_length: int) -> None:
    """Merge `chunks` that have no run, in place, into the neighbor with the larger target gap."""
    gaps = [right.start - left.end for left, right in pairwise([_Run(0, 0, 0, 0), *runs])]
    gaps.append(target_length - runs[-1].end)
    gaps_before = {run.chunk_index: gap for run, gap in zip(runs, gaps, strict=False)}
    gaps_after = {run.chunk_index: gap for run, gap in zip(runs, gaps[1:], strict=True)}
    # Groups of linked and of unlinked chunk indices alternate between two sentinels.
    groups = [[-1], *(list(group) for _, group in groupby(chunks, gaps_before.__contains__)), [-1]]
    for (*_, left), group, (right, *_) in zip(groups, groups[1:], groups[2:], strict=False):
        if group[0] not in gaps_before and len(group) <= _MAX_MERGED_CHUNK_COUNT:
            neighbor = left if gaps_after.get(left, -1) >= gaps_before.get(right, -1) else right
            chunks[neighbor] = _merge_ranges([chunks[index] for index in (neighbor, *group)])


def _find_boundary(
    left: _Run,
    right: _Run,
    unlinked_counts: dict[int, int],
    target: WordSequence,
    dictionary: MatchDictionary,
) -> tuple[int, float]:
    """Return the best chunk boundary in the gap between two runs, and its uncertainty.

    The gap is expected to divide in proportion to `unlinked_counts`, the number of unlinked
    content words in each source chunk.
    """
    preposed_words = dictionary.function_words.preposed_target_words
    postposed_words = dictionary.function_words.postposed_target_words
    start, end = left.end, right.start
    unlinked_source_count = unlinked_counts[left.chunk_index] + unlinked_counts[right.chunk_index]
    left_fraction = (unlinked_counts[left.chunk_index] + 0.5) / (unlinked_source_count + 1)

    def score_boundary(index: int) -> float:
        previous, following = target.forms[index - 1], target.forms[index]
        function_word_score = (
            (following in preposed_words)
            - (previous in preposed_words and index > start)
            - (following in postposed_words and index < end)
        )
        return (
            _PUNCTUATION_BONUS * target.follows_punctuation[index]
            + _FUNCTION_WORD_BONUS * function_word_score
            - _COMPOUND_SPLIT_PENALTY * ((previous, following) in dictionary.compounds)
            - _PENALTY_PER_OFFSET_WORD * abs(index - start - left_fraction * (end - start))
        )

    boundary = max(range(start, end + 1), key=score_boundary)
    unlinked_target_count = sum(
        form not in preposed_words and form not in postposed_words
        for form in target.forms[start:end]
    )
    uncertainty = (
        _UNCERTAINTY_PER_UNLINKED_TARGET_WORD * min(unlinked_target_count, 3)
        + _UNCERTAINTY_PER_UNLINKED_SOURCE_WORD * min(unlinked_source_count, 2)
        + _LOW_WEIGHT_UNCERTAINTY / (1 + min(left.weight, right.weight))
        - score_boundary(boundary)
    )
    return boundary, uncertainty
