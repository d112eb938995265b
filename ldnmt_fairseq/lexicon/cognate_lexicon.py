"""Cognate lookup: ranks translations by lexical probability and orthographic similarity."""

from collections import Counter
from collections.abc import Collection
from functools import cached_property, lru_cache
from typing import NamedTuple

from ldnmt_fairseq.alignment.substitution import capitalize_first_letter
from ldnmt_fairseq.lexicon.aligned_corpus import AlignedCorpus
from ldnmt_fairseq.lexicon.lexicon import Lexicon, LexiconEntry
from ldnmt_fairseq.lexicon.term_matcher import TermMatcher
from ldnmt_fairseq.lexicon.transliteration import Transliterator
from ldnmt_fairseq.text.languages.base import Language
from ldnmt_fairseq.text.spans import fold_case

# Scores are on the scale of a translation probability. Tuned on a Thai-Lao dev set.
_SIMILARITY_WEIGHT = 0.3
_COPY_SCORE = _SIMILARITY_WEIGHT + 0.02
_TRANSLITERATION_SCORE = 0.4
# The transliteration score decays with the word's link count, and is halved at this count.
_TRANSLITERATION_HALVING_LINK_COUNT = 10
_BREVITY_PENALTY_EXPONENT = 8
_MAX_TRANSLATION_COUNT = 8
_MIN_LIKELY_PROBABILITY = 0.5
# A single link between dissimilar words is usually an alignment error.
_MIN_RELIABLE_LINK_COUNT = 2
_MIN_UNRELIABLE_SIMILARITY = 0.5
_MIN_PHRASE_LINK_COUNT = 3
_MIN_CONSTITUENT_LENGTH = 2


class CognateCandidate(NamedTuple):
    """A proposed translation of a source word."""

    text: str
    origin: str
    """A factor value: `likely` or `possible` (lexicon), `spelled` (transliteration) or `same`."""


class CognateLexicon:
    """Selects one translation per source word: a lexicon entry, a transliteration or a copy.

    Args:
        lexicon: The lexical translation probabilities.
        transliterator: Transliterates source words, and measures orthographic similarity.
        threshold: The minimum similarity, in [0, 1], between the two sides of a lexicon entry.
    """

    def __init__(self, lexicon: Lexicon, transliterator: Transliterator, threshold: float) -> None:
        self.lexicon, self.transliterator, self.threshold = lexicon, transliterator, threshold
        self._select_memoized = lru_cache(maxsize=1 << 17)(self._select_candidate)

    @classmethod
    def empty(cls, src: Language, tgt: Language) -> CognateLexicon:
        """Return an instance without entries, which only transliterates and copies."""
        return cls(Lexicon(), Transliterator(src, tgt), 0.0)

    @classmethod
    def fit(
        cls, corpus: AlignedCorpus, src: Language, tgt: Language, threshold: float = 0.0
    ) -> CognateLexicon:
        """Return an instance with the induced lexicon and the target vocabulary of `corpus`."""
        target_counts = Counter(word.text for words in corpus.targets for word in words)
        target_counts.update(target for _, target in corpus.user_entries)
        transliterator = Transliterator(src, tgt, (word for word, _ in target_counts.most_common()))
        return cls(corpus.lexicon, transliterator, threshold)

    def find_cognate(
        self, word: str, excluded_entries: Collection[LexiconEntry] = ()
    ) -> CognateCandidate | None:
        """Return the highest-scoring candidate for the source `word`, or None if it has none.

        `excluded_entries` is the leave-one-out argument of `Lexicon.get_translations`.
        """
        source = fold_case(word)
        relevant_entries = tuple(entry for entry in excluded_entries if entry[0] == source)
        return self._select_memoized(word, relevant_entries)

    @cached_property
    def matcher(self) -> TermMatcher:
        """Matches the sources that are reliable enough to translate as multiword units."""
        reliable_sources = (
            source
            for source, counts in self.lexicon.link_counts.items()
            if max(counts.values()) >= _MIN_PHRASE_LINK_COUNT
            and self.lexicon.get_best_translation(
                source, _MIN_LIKELY_PROBABILITY, _MIN_PHRASE_LINK_COUNT
            )
        )
        terms = [*reliable_sources, *self.lexicon.user_entries]
        return TermMatcher(terms, self.transliterator.src, inside_words=False)

    def _select_candidate(
        self, word: str, excluded_entries: Collection[LexiconEntry]
    ) -> CognateCandidate | None:
        source, transliteration = fold_case(word), self.transliterator.transliterate(word)
        translations = self.lexicon.get_translations(source, excluded_entries)
        translations = translations[:_MAX_TRANSLATION_COUNT]
        scored_candidates, expected_length = [], 1
        if transliteration == word:
            scored_candidates.append((_COPY_SCORE, CognateCandidate(word, "same")))
        elif transliteration:
            link_count = sum(translation.link_count for translation in translations)
            decay = 1 + link_count / _TRANSLITERATION_HALVING_LINK_COUNT
            compound = self._translate_compound(word, transliteration)
            candidate = compound or CognateCandidate(transliteration, "spelled")
            scored_candidates.append((_TRANSLITERATION_SCORE / decay, candidate))
            expected_length = max(min(len(word), len(transliteration)) - 1, 1)
        for translation in translations:
            text, probability, _ = translation
            similarity = self.transliterator.compute_similarity(word, text)
            is_reliable = self.lexicon.is_reliable(source, translation, _MIN_RELIABLE_LINK_COUNT)
            if similarity >= max(self.threshold, 0 if is_reliable else _MIN_UNRELIABLE_SIMILARITY):
                origin = "likely" if probability >= _MIN_LIKELY_PROBABILITY else "possible"
                text = capitalize_first_letter(text) if word[0].isupper() else text
                # The two segmenters split compounds differently, so a link can be incomplete.
                brevity_penalty = min(len(text) / expected_length, 1) ** _BREVITY_PENALTY_EXPONENT
                score = brevity_penalty * (probability + _SIMILARITY_WEIGHT * similarity)
                scored_candidates.append((score, CognateCandidate(text, origin)))
        return max(scored_candidates)[1] if scored_candidates else None

    def _translate_compound(self, word: str, transliteration: str) -> CognateCandidate | None:
        """Split `word` into two constituents, at least one in the lexicon, and translate each.

        Returns None if there is no such split, or if `transliteration` is a known target word.
        """
        lexicon, dictionary_words = self.lexicon, self.transliterator.src.dictionary_words

        def has_entry(text: str) -> bool:
            return text in lexicon.link_counts or text in lexicon.user_entries

        def is_constituent(text: str) -> bool:
            return has_entry(text) or (
                len(text) > _MIN_CONSTITUENT_LENGTH and text in dictionary_words
            )

        def get_min_frequency(split: tuple[str, str]) -> int:
            return min(lexicon.source_counts.get(text, 0) for text in split)

        offsets = range(_MIN_CONSTITUENT_LENGTH, len(word) - _MIN_CONSTITUENT_LENGTH + 1)
        splits = [
            split
            for split in ((word[:offset], word[offset:]) for offset in offsets)
            if any(map(has_entry, split)) and all(map(is_constituent, split))
        ]
        if not splits or self.transliterator.is_known_word(transliteration):
            return None
        cognates = filter(None, map(self.find_cognate, max(splits, key=get_min_frequency)))
        return CognateCandidate("".join(cognate.text for cognate in cognates), "possible")
