"""Lexical translation probabilities, from alignment link counts and user-supplied entries."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ldnmt_fairseq.text.spans import fold_case

type LexiconEntry = tuple[str, str]
"""A case-folded source phrase, and a cased target phrase."""

# The number of links that the user entries of one source are worth in total.
_USER_PSEUDOCOUNT = 2
# The support of an induced entry: its link count, and its fraction of the source's links.
# A single link is often due to word positions alone.
_MIN_ATTESTED_LINK_COUNT, _MIN_ATTESTED_LINK_FRACTION = 2, 0.05
_MIN_SYNONYM_LINK_COUNT, _MIN_SYNONYM_LINK_FRACTION = 3, 0.15


class Translation(NamedTuple):
    """A target phrase, with its probability and its link count for one source phrase."""

    text: str
    probability: float
    link_count: int


@dataclass
class Lexicon:
    """A bilingual lexicon of words and short phrases. Source phrases are case-folded."""

    link_counts: dict[str, dict[str, int]] = field(default_factory=dict)
    """For each source, the number of alignment links to each target."""
    source_counts: dict[str, int] = field(default_factory=dict)
    """The corpus frequency of each source in `link_counts`, including unaligned occurrences."""
    user_entries: dict[str, list[str]] = field(default_factory=dict)
    """For each source, the user-supplied targets in file order."""

    @property
    def sources(self) -> list[str]:
        """The sources of all induced and user-supplied entries."""
        return list(self.link_counts | self.user_entries)

    def get_translations(
        self, source: str, excluded_entries: Collection[LexiconEntry] = ()
    ) -> list[Translation]:
        """Return the translations of `source`, by decreasing probability.

        The probabilities sum to less than 1, which reserves mass for unseen translations.

        Args:
            source: A case-folded phrase.
            excluded_entries: The entries of one training pair, whose links are subtracted
                (leave-one-out). Otherwise the lexicon would leak the reference of rare words.
        """
        excluded_counts = Counter(
            target for entry_source, target in excluded_entries if entry_source == source
        )
        link_counts = Counter(self.link_counts.get(source, {}))
        link_counts -= excluded_counts
        user_targets = self.user_entries.get(source, [])
        weights = {target: _USER_PSEUDOCOUNT / len(user_targets) for target in user_targets}
        for target, count in link_counts.items():
            weights[target] = weights.get(target, 0) + count
        source_count = max(
            self.source_counts.get(source, 0) - excluded_counts.total(), link_counts.total()
        )
        normalizer = source_count + _USER_PSEUDOCOUNT * bool(user_targets) + 1
        translations = (
            Translation(target, weight / normalizer, link_counts[target])
            for target, weight in weights.items()
        )
        return sorted(translations, key=lambda translation: -translation.probability)

    def get_best_translation(
        self,
        source: str,
        min_probability: float,
        min_link_count: int,
        excluded_entries: Collection[LexiconEntry] = (),
    ) -> str | None:
        """Return the most probable translation, if it is reliable and has `min_probability`.

        See `is_reliable` for `min_link_count`, and `get_translations` for `excluded_entries`.
        """
        translations = self.get_translations(source, excluded_entries)
        if not translations or translations[0].probability < min_probability:
            return None
        best = translations[0]
        return best.text if self.is_reliable(source, best, min_link_count) else None

    def is_reliable(self, source: str, translation: Translation, min_link_count: int) -> bool:
        """Return whether `translation` is user-supplied or has at least `min_link_count` links."""
        user_targets = self.user_entries.get(source, ())
        return translation.link_count >= min_link_count or translation.text in user_targets

    def confirms_translation(self, source: str, target: str) -> bool:
        """Return whether the case-folded `target`, or a synonym, is a translation of `source`."""
        if target in self._attested_targets.get(source, ()):
            return True
        # Synonyms are found by pivoting: they are frequent translations of the same source.
        frequent_targets = self._frequent_targets.get(source, set())
        pivots = self._frequent_sources.get(target, ())
        return any(frequent_targets & self._frequent_targets[pivot] for pivot in pivots)

    def get_attested_entries(self) -> list[LexiconEntry]:
        """Return the user-supplied and the well-supported induced entries, folded and sorted."""
        return sorted(
            (source, target)
            for source, targets in self._attested_targets.items()
            for target in targets
        )

    def iterate_entries(self) -> Iterator[tuple[str, Translation]]:
        """Yield each source with each of its translations, by decreasing source frequency."""
        for source in sorted(self.sources, key=lambda source: -self.source_counts.get(source, 0)):
            for translation in self.get_translations(source):
                yield source, translation

    @cached_property
    def _attested_targets(self) -> dict[str, set[str]]:
        return self._filter_targets(_MIN_ATTESTED_LINK_COUNT, _MIN_ATTESTED_LINK_FRACTION)

    @cached_property
    def _frequent_targets(self) -> dict[str, set[str]]:
        return self._filter_targets(_MIN_SYNONYM_LINK_COUNT, _MIN_SYNONYM_LINK_FRACTION)

    @cached_property
    def _frequent_sources(self) -> dict[str, list[str]]:
        """The inverse of `_frequent_targets`."""
        return group_targets_by_source(
            (target, source)
            for source, targets in self._frequent_targets.items()
            for target in targets
        )

    def _filter_targets(self, min_link_count: int, min_link_fraction: float) -> dict[str, set[str]]:
        """Map each source to its case-folded targets that are user-supplied or meet both bounds."""
        targets_by_source = {
            source: set(map(fold_case, targets)) for source, targets in self.user_entries.items()
        }
        for source, counts in self.link_counts.items():
            threshold = max(min_link_count, min_link_fraction * sum(counts.values()))
            targets_by_source.setdefault(source, set()).update(
                fold_case(target) for target, count in counts.items() if count >= threshold
            )
        return targets_by_source


def group_targets_by_source(entries: Iterable[LexiconEntry]) -> dict[str, list[str]]:
    """Map each source of `entries` to its distinct targets, in order of first occurrence."""
    targets_by_source = defaultdict(list)
    for source, target in dict.fromkeys(entries):
        targets_by_source[source].append(target)
    return dict(targets_by_source)
