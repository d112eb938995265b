"""Step 2: candidate matches between source words and their translations in the target."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ldnmt_fairseq.chunks.function_words import FunctionWords
from ldnmt_fairseq.chunks.lemmatizer import lemmatize_word, load_lemmatizer
from ldnmt_fairseq.chunks.tokenizer import Token, extract_word_forms
from ldnmt_fairseq.lexicon.lexicon import LexiconEntry, group_targets_by_source
from ldnmt_fairseq.text.languages.base import Language

_MAX_ENTRY_LENGTH = 4
# The weight of a match, by the type of evidence.
_IDENTICAL_FORM_WEIGHT = 4.0
_NAME_PREFIX_WEIGHT = 3.0
_ENTRY_WEIGHT = 2.0
_PARTIAL_BIGRAM_WEIGHT = 2.5
_PARTIAL_UNIGRAM_WEIGHT = 1.0
_FUNCTION_WORD_WEIGHT = 1.2
_WEIGHT_PER_EXTRA_WORD = 1.5
_NAME_PREFIX_LENGTH = 4
# An n-gram that occurs more often in the target sentence is too ambiguous to match.
_MAX_OCCURRENCE_COUNT = 8

type _Ngram = tuple[str, ...]


class WordMatch(NamedTuple):
    """Evidence that a source word is translated by a range of target words."""

    weight: float
    source_index: int
    target_start: int
    target_end: int


class MatchDictionary:
    """A bilingual lexicon, indexed for finding the translations of source words in a target."""

    def __init__(
        self,
        entries: Iterable[LexiconEntry],
        src: Language,
        tgt: Language,
        function_words: FunctionWords,
    ) -> None:
        self._src, self._tgt, self.function_words = src, tgt, function_words
        load_lemmatizer(src.code)  # fill its disk cache before worker processes race to do so
        self._targets_by_key = group_targets_by_source(
            (_normalize_key(source), target) for source, target in entries
        )
        self._multiword_starts = {
            key.partition(" ")[0] for key in self._targets_by_key if " " in key
        }
        self._ngram_weight_cache: dict[str, dict[_Ngram, float]] = {}
        terms = {term.lower() for targets in self._targets_by_key.values() for term in targets}
        self.compounds = {tuple(term.split(" ")) for term in terms if term.count(" ") == 1}
        """Two-syllable target words, which a chunk boundary should not split."""

    def find_matches(self, source: Sequence[Token], target: Sequence[Token]) -> list[WordMatch]:
        """Return all candidate matches, which may overlap, of `source` words in `target`."""
        starts_by_ngram, matches = _index_ngrams(target), list[WordMatch]()
        for index, token in enumerate(source):
            for key in (token.form, *self._find_multiword_keys(source, index)):
                if (weights := self._ngram_weight_cache.get(key)) is None:
                    weights = self._ngram_weight_cache[key] = self._compute_ngram_weights(key)
                # An expression that starts with a function word is attributed to its last word.
                is_function_word = token.form in self.function_words.source_words
                source_index = index + key.count(" ") if is_function_word else index
                for ngram in sorted(weights.keys() & starts_by_ngram.keys()):
                    if len(starts := starts_by_ngram[ngram]) <= _MAX_OCCURRENCE_COUNT:
                        matches += (
                            WordMatch(weights[ngram], source_index, start, start + len(ngram))
                            for start in starts
                        )
        return matches

    def _find_multiword_keys(self, source: Sequence[Token], start: int) -> list[str]:
        if source[start].form.rstrip("'") not in self._multiword_starts:
            return []
        forms = [token.form.rstrip("'") for token in source[start : start + _MAX_ENTRY_LENGTH]]
        keys = (" ".join(forms[:length]) for length in range(2, len(forms) + 1))
        return [key for key in keys if key in self._targets_by_key]

    def _compute_ngram_weights(self, form: str) -> dict[_Ngram, float]:
        """Return the match weight of each target n-gram that may translate the source `form`."""
        if terms := self.function_words.translations.get(form):
            return {
                ngram: _FUNCTION_WORD_WEIGHT + _WEIGHT_PER_EXTRA_WORD * (len(ngram) - 1)
                for ngram in map(tuple, map(str.split, terms))
            }
        translations = {
            extract_word_forms(self._tgt, term)
            for key in {_normalize_key(form), _normalize_key(lemmatize_word(self._src.code, form))}
            for term in self._targets_by_key.get(key, ())
        }
        preposed_words = self.function_words.preposed_target_words
        weights: dict[_Ngram, float] = {(form,): _IDENTICAL_FORM_WEIGHT}
        if len(form) >= _NAME_PREFIX_LENGTH:
            weights[_build_name_key(form)] = _NAME_PREFIX_WEIGHT
        for ngram in translations:
            weights.setdefault(ngram, _ENTRY_WEIGHT + _WEIGHT_PER_EXTRA_WORD * (len(ngram) - 1))
        for ngram in translations:
            for bigram in pairwise(ngram):
                weights.setdefault(bigram, _PARTIAL_BIGRAM_WEIGHT)
            for word in set(ngram) - preposed_words - self.function_words.postposed_target_words:
                weights.setdefault((word,), _PARTIAL_UNIGRAM_WEIGHT)
        is_function_word = form in self.function_words.source_words
        for ngram, weight in weights.items():
            if is_function_word or (len(ngram) == 1 and ngram[0] in preposed_words):
                weights[ngram] = min(weight, _FUNCTION_WORD_WEIGHT)
        return weights


def _index_ngrams(words: Sequence[Token]) -> dict[_Ngram, list[int]]:
    """Map each n-gram, and the name key of each non-lowercase word, to its start indices."""
    forms = tuple(word.form for word in words)
    starts_by_ngram: defaultdict[_Ngram, list[int]] = defaultdict(list)
    for start, word in enumerate(words):
        for end in range(start + 1, min(start + _MAX_ENTRY_LENGTH, len(forms)) + 1):
            starts_by_ngram[forms[start:end]].append(start)
        if not word.text.islower():
            starts_by_ngram[_build_name_key(word.form)].append(start)
    return starts_by_ngram


def _normalize_key(source: str) -> str:
    return source.replace("-", " ").replace("'", " ").rstrip(" ")


@lru_cache(maxsize=1 << 16)
def _build_name_key(form: str) -> _Ngram:
    """Return an ASCII prefix, equal for Macédoine and Macedonia. No real word starts with `~`."""
    letters = unicodedata.normalize("NFD", form).encode("ascii", "ignore").decode()
    return (f"~{letters[:_NAME_PREFIX_LENGTH] if len(letters) >= _NAME_PREFIX_LENGTH else form}",)
