"""The definition of a name.

A name is a Latin-script word that a translation repeats. `annotators.names.NameModel` decides from
the training corpus which source words are names, and the annotator marks those as copyable. The
search enforces the marked words, and the evaluation counts those that the reference repeats.
"""

import math
import unicodedata
from collections import Counter
from collections.abc import Mapping

import regex

LATIN_WORD = regex.compile(r"\p{Latin}+")
UNCASED_LETTER = regex.compile(r"\p{Lo}")
_NUMBER_OR_WORD = regex.compile(rf"\d+(?:[.,:]\d+)*|{LATIN_WORD.pattern}")

_NGRAM_LENGTHS = (2, 3, 4, 5)
_SMOOTHING_COUNT = 0.1


def find_entities(text: str, *, include_lowercase: bool = False) -> set[str]:
    """Return the numbers and the Latin-script words in `text`.

    A word in lower case can be a name only in a language with another script, such as `ipad` in
    Chinese, and is omitted unless `include_lowercase`.
    """
    candidates = _NUMBER_OR_WORD.findall(unicodedata.normalize("NFKC", text))
    return {item for item in candidates if include_lowercase or not item.islower()}


def find_capitalized_words(text: str) -> list[str]:
    """Return the Latin-script words of `text` that start with an uppercase letter."""
    return [word for word in LATIN_WORD.findall(text) if word[0].isupper()]


class SpellingClassifier:
    """A naive Bayes classifier of names against ordinary words, over character n-grams.

    Args:
        case_forms: Maps a lowercase word to its most frequent form, which is capitalized for a
            name.
    """

    def __init__(self, case_forms: Mapping[str, str]) -> None:
        ordinary_words = (word for word, form in case_forms.items() if form == word)
        names = (word for word, form in case_forms.items() if form != word and " " not in word)
        self._ordinary_counts = Counter(g for word in ordinary_words for g in _get_ngrams(word))
        self._name_counts = Counter(g for word in names for g in _get_ngrams(word))
        self._size_ratio = (self._ordinary_counts.total() + 1) / (self._name_counts.total() + 1)

    def score_word(self, word: str) -> float:
        """Return the mean log-odds of the n-grams, which is positive for an ordinary word."""
        log_odds = [
            math.log(self._ordinary_counts[ngram] / self._size_ratio + _SMOOTHING_COUNT)
            - math.log(self._name_counts[ngram] + _SMOOTHING_COUNT)
            for ngram in _get_ngrams(word)
        ]
        return sum(log_odds) / len(log_odds)


def _get_ngrams(word: str) -> list[str]:
    padded = f" {word} "
    return [padded[i : i + n] for n in _NGRAM_LENGTHS for i in range(len(padded) - n + 1)]
