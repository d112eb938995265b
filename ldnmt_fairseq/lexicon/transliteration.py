"""Transliteration of source words, and orthographic similarity between two languages."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache, cached_property, lru_cache, partial

import regex
from rapidfuzz.distance import Levenshtein

from ldnmt_fairseq.lexicon.lexicon import group_targets_by_source
from ldnmt_fairseq.lexicon.thai_lao_transliteration import (
    compute_phonetic_key,
    transliterate_lao_to_thai,
    transliterate_thai_to_lao,
)
from ldnmt_fairseq.text.languages.base import Language
from ldnmt_fairseq.text.languages.thai_lao import Lao, Thai
from ldnmt_fairseq.text.spans import fold_case

_SCRIPT_CONVERTERS: dict[tuple[type[Language], type[Language]], Callable[[str], str]] = {
    (Thai, Lao): transliterate_thai_to_lao,
    (Lao, Thai): transliterate_lao_to_thai,
}
# A script belongs to the target language if it occurs in more than this fraction of its words.
_MIN_SCRIPT_FRACTION = 0.1


class Transliterator:
    """Compares Thai and Lao words by phonetic key, and those of other pairs by character.

    Args:
        src: The source language.
        tgt: The target language.
        target_words: The target vocabulary, by decreasing frequency.

    Attributes:
        transliterate: Returns the target spelling of a source word, or None. Memoized.
    """

    def __init__(self, src: Language, tgt: Language, target_words: Iterable[str] = ()) -> None:
        self.src, self._tgt = src, tgt
        self._convert_script = _SCRIPT_CONVERTERS.get((type(src), type(tgt)))
        self.target_words = list(target_words)
        self.transliterate = lru_cache(maxsize=1 << 16)(self._transliterate_word)

    def compute_similarity(self, source: str, target: str) -> float:
        """Return one minus the normalized edit distance between the two words' keys."""
        return Levenshtein.normalized_similarity(
            self._compute_key(source, self.src), self._compute_key(target, self._tgt)
        )

    def is_known_word(self, target: str) -> bool:
        """Return whether `target` is one of the words that `transliterate` chooses among."""
        return target in self._target_words_by_key.get(self._compute_key(target, self._tgt), ())

    def convert_to_target_script(self, text: str) -> str:
        """Transliterate any Thai letters in Lao target `text`, or Lao letters in Thai."""
        if (convert_script := self._convert_script) is None:
            return text
        return regex.sub(f"{self.src.script}+", lambda match: convert_script(match[0]), text)

    def _transliterate_word(self, word: str) -> str | None:
        """Return the nearest target word with the key of `word`, or else the rule-based spelling.

        Without rules for the language pair, `word` is copied if the target uses its scripts.
        """
        if self._convert_script is None:
            return word if _get_scripts(word) <= self._target_scripts else None
        spelling = self._tgt.normalize(self._convert_script(word))
        if spelling == word:
            return word
        homophones = self._target_words_by_key.get(self._compute_key(word, self.src), [spelling])
        return min(homophones, key=partial(Levenshtein.distance, spelling)) or None

    @cached_property
    def _target_scripts(self) -> set[str]:
        counts = Counter(script for word in self.target_words for script in _get_scripts(word))
        threshold = _MIN_SCRIPT_FRACTION * len(self.target_words)
        return {"LATIN", *(script for script, count in counts.items() if count > threshold)}

    @cached_property
    def _target_words_by_key(self) -> dict[str, list[str]]:
        """The corpus words of each phonetic key, backing off to the segmenter's dictionary."""
        return _index_dictionary(self._tgt) | _index_words(self.target_words, self._tgt)

    def _compute_key(self, word: str, language: Language) -> str:
        return fold_case(word) if self._convert_script is None else _compute_tai_key(word, language)


def _compute_tai_key(word: str, language: Language) -> str:
    word = fold_case(word)
    lao_word = transliterate_thai_to_lao(word) if isinstance(language, Thai) else word
    return compute_phonetic_key(lao_word)


def _index_words(words: Iterable[str], language: Language) -> dict[str, list[str]]:
    return group_targets_by_source((_compute_tai_key(word, language), word) for word in words)


@cache
def _index_dictionary(language: Language) -> dict[str, list[str]]:
    return _index_words(sorted(language.dictionary_words), language)


def _get_scripts(word: str) -> set[str]:
    return {unicodedata.name(letter, "?").split()[0] for letter in word if letter.isalpha()}
