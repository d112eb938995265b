"""A translation memory, with fuzzy matching by edit distance."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

import regex
from rapidfuzz.distance import Levenshtein

from ldnmt_fairseq.text.languages.base import Language
from ldnmt_fairseq.text.spans import fold_case

if TYPE_CHECKING:
    from ldnmt_fairseq.retrieval.inverted_index import InvertedIndex

_WORD = regex.compile(r"\w+")
_CHARACTER = regex.compile(r"[\p{Latin}\d]+|\w\p{M}*")
_QUERY_BATCH_SIZE = 5000


class FuzzyMatch(NamedTuple):
    """A sentence pair that was retrieved from a translation memory."""

    pair_index: int
    score: float
    """The fuzzy match score in [0, 1]: one minus the normalized token edit distance."""


class TranslationMemory:
    """Retrieves the sentence pair whose source is most similar to a query.

    Sentences are compared by word, or by character in an unspaced language, ignoring case and
    punctuation. Of several pairs with the same source, only the first is retrieved.

    Args:
        sources: Normalized source sentences.
        targets: Their translations. A pair with an empty target is never retrieved.
        language: The source language.
    """

    def __init__(self, sources: Sequence[str], targets: Sequence[str], language: Language) -> None:
        self.sources, self.targets = sources, targets
        self._token_pattern = _WORD if language.has_word_spacing else _CHARACTER

    def find_best_matches(
        self, sources: Sequence[str], excluded_targets: Sequence[str] | None = None
    ) -> list[FuzzyMatch | None]:
        """Return the best fuzzy match for each of `sources`, or None if it has no candidate.

        Args:
            sources: Normalized queries.
            excluded_targets: The reference of each query, for leave-one-out retrieval in training.
                A match then has neither the source nor the reference of its query.
        """
        matches: list[FuzzyMatch | None] = []
        for start in range(0, len(sources), _QUERY_BATCH_SIZE):
            queries = list(map(self._encode_text, sources[start : start + _QUERY_BATCH_SIZE]))
            candidate_lists = self._inverted_index.find_candidates(queries)
            for query, candidates in zip(queries, candidate_lists, strict=True):
                excluded_target = excluded_targets[len(matches)] if excluded_targets else None
                matches.append(self._select_best_match(query, candidates, excluded_target))
        return matches

    def _select_best_match(
        self, query: list[int], candidates: list[int], excluded_target: str | None
    ) -> FuzzyMatch | None:
        pair_indices, sentences = self._unique_sources
        matches = (
            FuzzyMatch(pair_indices[row], Levenshtein.normalized_similarity(query, sentences[row]))
            for row in candidates
        )
        for match in sorted(matches, key=lambda match: (-match.score, match.pair_index)):
            if excluded_target is None or (
                match.score < 1 and self.targets[match.pair_index] != excluded_target
            ):
                return match
        return None

    def _encode_text(self, text: str) -> list[int]:
        return list(map(_hash_token, self._token_pattern.findall(fold_case(text))))

    @cached_property
    def _unique_sources(self) -> tuple[list[int], list[tuple[int, ...]]]:
        """The pair indices and the token ids of the sentences in the inverted index."""
        pair_indices: dict[tuple[int, ...], int] = {}
        for index, (source, target) in enumerate(zip(self.sources, self.targets, strict=True)):
            if target and (token_ids := tuple(self._encode_text(source))):
                pair_indices.setdefault(token_ids, index)
        return list(pair_indices.values()), list(pair_indices)

    @cached_property
    def _inverted_index(self) -> InvertedIndex:
        # A top-level import would load NumPy and SciPy at the start of every command.
        from ldnmt_fairseq.retrieval.inverted_index import InvertedIndex

        _, sentences = self._unique_sources
        return InvertedIndex(sentences)


@lru_cache(maxsize=1 << 18)
def _hash_token(token: str) -> int:
    """Return a 31-bit id, so that a bigram fits in an int64."""
    return crc32(token.encode()) >> 1
