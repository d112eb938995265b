"""Step 3: resolving conflicting matches by competitive linking with a distortion penalty."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from ldnmt_fairseq.chunks.match_candidates import WordMatch

_MIN_INITIAL_ANCHOR_WEIGHT = 2.0
# The distortion penalty, for the distance in words from the translation of an adjacent anchor.
_PENALTY_PER_WORD = 0.35
_MAX_PENALTY = 1.2
# Added to the distance if the match and the anchor are in the reverse of their source order.
_INVERSION_DISTANCE = 0.5
_ITERATION_COUNT = 2


def resolve_matches(
    matches: Sequence[WordMatch], source_length: int, target_length: int
) -> list[WordMatch]:
    """Select matches that share no source or target word.

    The matches that one iteration selects are the anchors for the distortion penalty of the next.

    Args:
        matches: The candidates.
        source_length: The number of source words.
        target_length: The number of target words.

    Returns:
        The selected matches, with the penalty subtracted from their weights.
    """
    # The initial penalty is the distance from the diagonal.
    length_ratio, scored_matches = target_length / max(source_length, 1), []
    for match in matches:
        if match.weight >= _MIN_INITIAL_ANCHOR_WEIGHT:
            distance = abs(match.target_start - match.source_index * length_ratio)
            scored_matches.append((match.weight - distance / (target_length + 1), match))
    selected = _link_competitively(scored_matches)
    start_sentinel = WordMatch(0, -1, -1, 0)
    end_sentinel = WordMatch(0, source_length, target_length, target_length + 1)
    for _ in range(_ITERATION_COUNT):
        selected.sort(key=lambda match: match.source_index)
        anchors = [start_sentinel, *selected, end_sentinel]
        selected = _link_competitively(_score_matches(matches, anchors))
    return selected


def _score_matches(
    matches: Sequence[WordMatch], anchors: Sequence[WordMatch]
) -> list[tuple[float, WordMatch]]:
    anchor_indices, scored_matches = [anchor.source_index for anchor in anchors], []
    for match in matches:
        previous = anchors[bisect_left(anchor_indices, match.source_index) - 1]
        following = anchors[bisect_right(anchor_indices, match.source_index)]
        distance = min(_compute_distance(previous, match), _compute_distance(match, following))
        penalty = min(_PENALTY_PER_WORD * abs(distance), _MAX_PENALTY)
        scored_matches.append((match.weight - penalty, match))
    return scored_matches


def _compute_distance(first: WordMatch, second: WordMatch) -> float:
    """Return the target distance of two matches in source order. It is negative if they overlap."""
    if second.target_start >= first.target_end:
        return second.target_start - first.target_end
    return first.target_start - second.target_end + _INVERSION_DISTANCE


def _link_competitively(scored_matches: list[tuple[float, WordMatch]]) -> list[WordMatch]:
    """Greedily select the matches with the highest positive scores whose words are all unlinked."""
    selected, linked_sources, linked_targets = [], set(), set[int]()
    for score, (_, source_index, start, end) in sorted(scored_matches, reverse=True):
        if score <= 0:
            break
        if source_index not in linked_sources and linked_targets.isdisjoint(range(start, end)):
            selected.append(WordMatch(score, source_index, start, end))
            linked_sources.add(source_index)
            linked_targets.update(range(start, end))
    return selected
