"""Lexicon induction from a word-aligned parallel corpus."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property

from ldnmt_fairseq.alignment.word_aligner import Link, align_words
from ldnmt_fairseq.lexicon.lexicon import Lexicon, LexiconEntry, group_targets_by_source
from ldnmt_fairseq.text.languages.base import Word, join_words
from ldnmt_fairseq.text.spans import fold_case


@dataclass
class AlignedCorpus:
    """Segmented sentence pairs. Their alignment and lexicon are computed on first access."""

    sources: Sequence[list[Word]]
    targets: Sequence[list[Word]]
    user_entries: Sequence[LexiconEntry] = ()
    """The entries of the user's lexicons."""

    @cached_property
    def links(self) -> list[list[Link]]:
        """The symmetrized alignment links of each pair."""
        return align_words(self.sources, self.targets)

    @cached_property
    def entries(self) -> list[dict[Link, LexiconEntry]]:
        """For each pair, the lexicon entry of each link without numbers and punctuation."""
        entries_by_pair = []
        for source, cased_target, links in zip(self.sources, self.targets, self.links, strict=True):
            target = self.decapitalize_target(cased_target)
            entries = {}
            for source_span, target_span in links:
                source_words = source[source_span.start : source_span.stop]
                target_words = target[target_span.start : target_span.stop]
                if all(word.text[0].isalpha() for word in source_words + target_words):
                    entry = fold_case(join_words(source_words)), join_words(target_words)
                    entries[source_span, target_span] = entry
            entries_by_pair.append(entries)
        return entries_by_pair

    @cached_property
    def lexicon(self) -> Lexicon:
        """The induced lexicon, merged with `user_entries`."""
        link_counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for entries in self.entries:
            for source, target in entries.values():
                link_counts[source][target] += 1
        return Lexicon(
            link_counts={source: dict(counts) for source, counts in link_counts.items()},
            source_counts=self._count_source_phrases(link_counts),
            user_entries=group_targets_by_source(self.user_entries),
        )

    def decapitalize_target(self, target: list[Word]) -> list[Word]:
        """Truecase the first word of `target`, by its most frequent form in other positions."""
        if not target:
            return target
        text, counts = target[0].text, self._noninitial_target_counts
        lowercase_text = fold_case(text[0]) + text[1:]
        if counts[lowercase_text] < counts[text] or text[1:] != text[1:].lower():
            return target
        return [target[0]._replace(text=lowercase_text), *target[1:]]

    @cached_property
    def _noninitial_target_counts(self) -> Counter[str]:
        return Counter(word.text for words in self.targets for word in words[1:])

    def _count_source_phrases(self, phrases: Container[str]) -> dict[str, int]:
        """Count the occurrences of `phrases` in the sources, whether aligned or not."""
        max_length = max((len(span) for entries in self.entries for span, _ in entries), default=0)
        counts: Counter[str] = Counter()
        for words in self.sources:
            tokens = [" " * word.has_leading_space + fold_case(word.text) for word in words]
            for start in range(len(tokens)):
                phrase = ""
                for token in tokens[start : start + max_length]:
                    phrase = phrase + token if phrase else token.lstrip(" ")
                    if phrase in phrases:
                        counts[phrase] += 1
        return dict(counts)
