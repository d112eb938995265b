"""Projection of source ranges and offsets onto the words of a translation."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ldnmt_fairseq.protection.alignment import Link
from ldnmt_fairseq.protection.spans import ProtectedSpan
from ldnmt_fairseq.text.spans import Span

# A word belongs to a source range if this fraction of its link weight lies in the range.
_MIN_WEIGHT_FRACTION = 0.4
_MAX_REORDERING_DISTANCE = 30
# Large enough that a pair of tags follows the protected spans that it encloses.
_SPAN_IMPORTANCE = 100.0


@dataclass
class TargetWord:
    """A word, punctuation mark or protected span of a translation.

    Attributes:
        offset: Of the word in the model's output.
        space: The white space before the word.
        span: The protected span whose output it is.
        sources: The source ranges that it translates, with weights that sum to 1, if any.
    """

    text: str
    offset: int
    space: str
    span: ProtectedSpan | None = None
    sources: dict[Span, float] = field(default_factory=dict)

    @property
    def importance(self) -> float:
        """How strongly the word attracts or repels a projected range."""
        return 1.0 if self.span is None else _SPAN_IMPORTANCE


class ProjectedRange(NamedTuple):
    """The words from index `start` to before `end`."""

    start: int
    end: int


def assign_links(words: Sequence[TargetWord], links: Iterable[Link]) -> None:
    """Set the `sources` of each of the ordered `words`."""
    offsets = [word.offset for word in words]
    for source, target, weight in links:
        first = max(bisect_right(offsets, target.start) - 1, 0)
        for word in words[first : bisect_left(offsets, target.end)]:
            word.sources[source] = word.sources.get(source, 0.0) + weight
    for word in words:
        if word.span is not None:
            word.sources = {Span(word.span.start, word.span.end): 1.0}
        total = sum(word.sources.values())
        word.sources = {source: weight / total for source, weight in word.sources.items()}


class Projector:
    """Answers each query in time proportional to the queried range, not to the line."""

    def __init__(self, words: Sequence[TargetWord]) -> None:
        self._words = words
        self._links = sorted(
            (source, index, weight)
            for index, word in enumerate(words)
            for source, weight in word.sources.items()
        )
        self._source_starts = [source.start for source, _, _ in self._links]
        self._max_source_length = max(
            (end - start for (start, end), _, _ in self._links), default=0
        )

    def project_range(
        self, source: Span, bounds: ProjectedRange, occupied: Container[int] = ()
    ) -> ProjectedRange | None:
        """Return the run of words that best translates `source`, or None without a linked word.

        The run lies within `bounds` and has no index that is in `occupied`.
        """
        weights = self._sum_weights(source)
        indices = sorted(i for i in weights if bounds.start <= i < bounds.end and i not in occupied)
        best, best_score = None, -float("inf")
        start, score, previous = 0, 0.0, -1
        # Kadane's algorithm for the maximum subarray, which skips long unlinked runs.
        for index in indices:
            for skipped in range(previous + 1, index):
                if score <= 0:
                    break
                penalty = _MIN_WEIGHT_FRACTION * self._words[skipped].importance
                score = 0.0 if skipped in occupied else score - penalty
            if score <= 0:
                start, score = index, 0.0
            score += (weights[index] - _MIN_WEIGHT_FRACTION) * self._words[index].importance
            if score > best_score:
                best, best_score = ProjectedRange(start, index + 1), score
            previous = index
        return best

    def project_offset(self, offset: int) -> int:
        """Return the index of the word boundary that the fewest links cross at source `offset`."""
        if not self._links:
            return len(self._words)
        nearest = min(bisect_left(self._source_starts, offset), len(self._links) - 1)
        center = self._links[nearest][1]
        best = first = max(center - _MAX_REORDERING_DISTANCE, 0)
        cost = best_cost = 0.0
        for index, word in enumerate(self._words[first : center + _MAX_REORDERING_DISTANCE], first):
            for source, weight in word.sources.items():
                cost += weight if source.start >= offset else -weight
            if cost < best_cost:
                best, best_cost = index + 1, cost
        return best

    def locate_translation(self, source: Span) -> int:
        """Return the character offset in the model's output at which `source` is translated."""
        if word_range := self.project_range(source, ProjectedRange(0, len(self._words))):
            return self._words[word_range.start].offset
        return self.locate_boundary(source.start)

    def locate_boundary(self, offset: int) -> int:
        """Return `project_offset(offset)` as a character offset in the model's output."""
        index = self.project_offset(offset)
        previous = self._words[index - 1] if index else None
        return previous.offset + len(previous.text) if previous else 0

    def _sum_weights(self, source: Span) -> dict[int, float]:
        """Return the link weight that each word has in `source`."""
        first = bisect_right(self._source_starts, source.start - self._max_source_length)
        last = bisect_left(self._source_starts, source.end)
        weights: defaultdict[int, float] = defaultdict(float)
        for (start, end), index, weight in self._links[first:last]:
            if (overlap := min(end, source.end) - max(start, source.start)) > 0:
                weights[index] += weight * overlap / (end - start)
        return weights
