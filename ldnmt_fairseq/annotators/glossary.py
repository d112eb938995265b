"""The lookup of a user's glossary terms."""

from collections.abc import Sequence

from ldnmt_fairseq.lexicon.lexicon import LexiconEntry, group_targets_by_source
from ldnmt_fairseq.lexicon.term_matcher import TermMatcher
from ldnmt_fairseq.text.languages.base import Language, Word
from ldnmt_fairseq.text.spans import Span


class Glossary:
    def __init__(self, entries: Sequence[LexiconEntry], source_language: Language) -> None:
        self._targets = group_targets_by_source(entries)
        self._matcher = TermMatcher(self._targets, source_language, inside_words=True)

    def find_terms(self, words: list[Word]) -> list[tuple[Span, str]]:
        """Return the span of each term in `words`, with the term's first translation."""
        matches = self._matcher.find_terms(words) if self._targets else []
        return [(span, self._targets[source][0]) for span, source in matches]
