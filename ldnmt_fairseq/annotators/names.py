"""Latin-script names, and whether a corpus copies or translates them."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from ldnmt_fairseq.lexicon.lexicon import Lexicon, Translation
from ldnmt_fairseq.text.languages.base import Word, join_words
from ldnmt_fairseq.text.names import LATIN_WORD, SpellingClassifier
from ldnmt_fairseq.text.spans import fold_case

# A word counts as copied if this fraction of its occurrences is repeated in the target.
_MIN_COPIED_FRACTION = 0.3
_MIN_TOTAL_COPY_COUNT = 50
# A lexicon entry with this support replaces a capitalized word. Tuned on French-Vietnamese dev.
_MIN_LINK_COUNT, _MIN_TRANSLATION_PROBABILITY = 2, 0.15
# Most unknown first words are names, so the spelling must be strong evidence against that.
_MIN_ORDINARY_SCORE = 0.8
_SENTENCE_BOUNDARIES = frozenset('.!?…:«“"—–-(')


class NameModel:
    """Decides from the training corpus which words are names. A capital letter is no evidence.

    Args:
        lexicon: Induced from the training corpus.
        translated_words: The result of `collect_translated_words`.
    """

    def __init__(self, lexicon: Lexicon, translated_words: Collection[str] | None) -> None:
        self._lexicon = lexicon
        self.translated_words = translated_words

    def is_name(self, word: str) -> bool:
        """Return whether the training targets repeat `word`, or the corpus lacks it."""
        key = fold_case(word)
        if self.translated_words is not None:
            return not all(part in self.translated_words for part in LATIN_WORD.findall(key))
        translation = self._get_best_translation(key)
        return translation is None or fold_case(translation.text) == key

    def find_target_text(self, words: Sequence[Word], index: int) -> str | None:
        """Return the copyable text for the capitalized word at `index`, or None to translate it.

        Training made every rare capitalized word copyable, so a model has seen little of such a
        word's source subwords. If it is no name, its most probable translation is therefore copied
        instead.
        """
        word = words[index].text
        is_initial = index == 0 or words[index - 1].text in _SENTENCE_BOUNDARIES
        neighbors = (words[i].text for i in (index - 1, index + 1) if 0 <= i < len(words))
        if any(other[0].isupper() and self.is_name(other) for other in neighbors):
            return word  # a part of a longer name
        key = fold_case(word)
        if self.is_name(word):
            is_unknown = key not in self._lexicon.link_counts
            is_ordinary = is_initial and is_unknown and self._is_spelled_like_word(word)
            return None if is_ordinary else word
        translation = self._get_best_translation(key)
        if (
            translation is not None
            and translation.link_count >= _MIN_LINK_COUNT
            and translation.probability >= _MIN_TRANSLATION_PROBABILITY
        ):
            text = translation.text
            return text[0].upper() + text[1:] if is_initial else text
        is_common_word = word.istitle() and (translation is None or translation.text.islower())
        return None if is_initial or is_common_word else word

    def estimate_name_probability(self, text: str) -> float:
        """Return how often the source `text`, or else its characters, are translated as names."""
        if len(text) > 1 and text in self._capitalized_fractions:
            return self._capitalized_fractions[text]
        name_counts, counts = self._character_counts
        fractions = [name_counts[character] / (counts[character] + 1) for character in text]
        return sum(fractions) / max(len(text), 1)

    @cached_property
    def case_forms(self) -> dict[str, str]:
        """Estimates of `Truecaser.forms`: a word is capitalized if its translations are."""
        forms = {word: word for word in self.translated_words or ()}
        for word, fraction in self._capitalized_fractions.items():
            if LATIN_WORD.fullmatch(word):
                forms[word] = word.capitalize() if fraction > 0.5 else word
        return forms

    @cached_property
    def _capitalized_fractions(self) -> dict[str, float]:
        return {
            word: sum(n for target, n in counts.items() if target != target.lower())
            / sum(counts.values())
            for word, counts in self._lexicon.link_counts.items()
        }

    @cached_property
    def _character_counts(self) -> tuple[Counter[str], Counter[str]]:
        """The characters of the source words that are translated as names, and of all words."""
        fractions = self._capitalized_fractions
        names = (word for word, fraction in fractions.items() if fraction > 0.5)
        return Counter("".join(names)), Counter("".join(fractions))

    @cached_property
    def _spelling_classifier(self) -> SpellingClassifier:
        return SpellingClassifier(self.case_forms)

    def _is_spelled_like_word(self, word: str) -> bool:
        return (
            word.istitle()
            and self._spelling_classifier.score_word(fold_case(word)) > _MIN_ORDINARY_SCORE
        )

    def _get_best_translation(self, key: str) -> Translation | None:
        return next(iter(self._lexicon.get_translations(key)), None)


def collect_translated_words(
    sources: Iterable[list[Word]], targets: Iterable[list[Word]]
) -> set[str] | None:
    """Return the case-folded Latin-script words of `sources` that `targets` rarely repeat.

    The result is None if `targets` repeat too few words for a model to learn copying.
    """
    word_counts: Counter[str] = Counter()
    copy_counts: Counter[str] = Counter()
    for source, target in zip(sources, targets, strict=True):
        source_words = LATIN_WORD.findall(fold_case(join_words(source)))
        target_words = set(LATIN_WORD.findall(fold_case(join_words(target))))
        word_counts.update(source_words)
        copy_counts.update(word for word in source_words if word in target_words)
    if copy_counts.total() < _MIN_TOTAL_COPY_COUNT:
        return None
    return {
        word
        for word, count in word_counts.items()
        if copy_counts[word] < _MIN_COPIED_FRACTION * count
    }
