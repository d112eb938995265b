"""The annotator of `--system best`: copyable words and a subword translation table."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache

from ldnmt_fairseq.alignment.phrase_extraction import estimate_subword_translations
from ldnmt_fairseq.annotators.base import AnnotatorOptions, InputSpec, SourceAnnotator
from ldnmt_fairseq.annotators.capabilities import SubwordPair, SubwordTable
from ldnmt_fairseq.annotators.edits import SourceEdits
from ldnmt_fairseq.annotators.names import NameModel, collect_translated_words
from ldnmt_fairseq.annotators.registry import register_annotator
from ldnmt_fairseq.annotators.schemas import LexicalState, LexiconState
from ldnmt_fairseq.annotators.training_pair import TrainingPair
from ldnmt_fairseq.lexicon.aligned_corpus import AlignedCorpus
from ldnmt_fairseq.lexicon.cognate_lexicon import CognateLexicon
from ldnmt_fairseq.lexicon.lexicon import LexiconEntry
from ldnmt_fairseq.text.languages.base import Language, Word, join_words
from ldnmt_fairseq.text.names import UNCASED_LETTER, find_capitalized_words
from ldnmt_fairseq.text.spans import fold_case

# The model learns all senses of a word with this many occurrences without any help.
_MIN_FREQUENT_WORD_COUNT = 40
# A word class is copyable if this fraction of its rare words also occurs in the target.
_MIN_COPIED_FRACTION = 0.15
_LATIN_WORD_CLASSES = ("LATIN upper", "LATIN title", "LATIN lower")
# `Language.vocabulary_size` is tuned for a corpus of this many words.
_REFERENCE_WORD_COUNT = 450_000
_MAX_VOCABULARY_SCALE = 2.5
_VOCABULARY_SIZE_STEP = 500
_SEPARATED_DIGITS = re.compile(r"\d[.,:]\d")


@register_annotator("lexical")
class LexicalAnnotator(SourceAnnotator):
    """Encodes the source words that the target will spell similarly in target subwords.

    These are numbers, most names and, between related languages, all rare words.
    """

    input_spec = InputSpec(copies_source_words=True, requires_alignment=True)
    supported_options = ("lexicon",)
    state_schema = LexicalState

    def __init__(self, src: Language, tgt: Language, options: AnnotatorOptions) -> None:
        super().__init__(src, tgt, options)
        self.cognates = CognateLexicon.empty(src, tgt)
        self.subword_table: SubwordTable = {}
        self.copied_word_classes: list[str] = []
        self._frequent_words: set[str] = set()
        self.name_model = NameModel(self.cognates.lexicon, None)

    def compute_vocabulary_sizes(
        self, source_word_count: int, target_word_count: int
    ) -> tuple[int, int]:
        """Return the default subword counts for a corpus with these word counts.

        The source's is doubled, because `subword_table` makes rare subwords usable.
        """
        source_size = _scale_vocabulary_size(self.src, source_word_count)
        return 2 * source_size, _scale_vocabulary_size(self.tgt, target_word_count)

    def fit(self, corpus: AlignedCorpus) -> None:
        self.cognates = CognateLexicon.fit(corpus, self.src, self.tgt)
        counts = Counter(fold_case(word.text) for words in corpus.sources for word in words)
        self._frequent_words = {
            word for word, count in counts.items() if count >= _MIN_FREQUENT_WORD_COUNT
        }
        self.copied_word_classes = self._find_copied_word_classes(corpus)
        translated_words = collect_translated_words(corpus.sources, corpus.targets)
        self.name_model = NameModel(self.cognates.lexicon, translated_words)

    def fit_subword_table(self, pairs: Sequence[SubwordPair]) -> None:
        self.subword_table = estimate_subword_translations(pairs)

    def annotate_source(self, words: list[Word]) -> SourceEdits:
        """Copy each name, for which the model would invent another, and no other capitals."""
        text, name_model = join_words(words), self.name_model
        names: set[str] = set()
        if name_model.translated_words is not None:
            names = set(filter(name_model.is_name, find_capitalized_words(text)))
        edits = self._replace_copyable_words(words, names)
        if UNCASED_LETTER.search(text):
            return edits  # the script already sets the names apart
        replacements = dict(edits.replacements)
        for index, word in edits.replacements.items():
            if word.text == words[index].text and word.text[0].isupper():
                if (target_text := name_model.find_target_text(words, index)) is None:
                    del replacements[index]
                else:
                    replacements[index] = word._replace(text=target_text)
        return SourceEdits(replacements=replacements)

    def annotate_training_pairs(self, pairs: Sequence[TrainingPair]) -> list[SourceEdits]:
        """Mark a name as copyable where the target repeats it, so that the mark is reliable."""
        return [
            self._replace_copyable_words(
                pair.source,
                set(find_capitalized_words(join_words(pair.target))),
                pair.entries.values(),
            )
            for pair in pairs
        ]

    def export_state(self) -> LexicalState:
        translated_words = self.name_model.translated_words
        return LexicalState(
            lexicon=LexiconState.from_lexicon(self.cognates.lexicon),
            target_words=self.cognates.transliterator.target_words,
            threshold=self.cognates.threshold,
            subword_translations=self.subword_table,
            copied_word_classes=self.copied_word_classes,
            frequent_words=sorted(self._frequent_words),
            translated_words=None if translated_words is None else sorted(translated_words),
        )

    def load_state(self, state: LexicalState) -> None:
        self.cognates = state.to_cognate_lexicon(self.src, self.tgt)
        self.subword_table = state.subword_translations
        self.copied_word_classes = state.copied_word_classes
        self._frequent_words = set(state.frequent_words)
        translated_words = None if state.translated_words is None else set(state.translated_words)
        self.name_model = NameModel(self.cognates.lexicon, translated_words)

    def _replace_copyable_words(
        self,
        words: Sequence[Word],
        names: Collection[str],
        excluded_entries: Collection[LexiconEntry] = (),
    ) -> SourceEdits:
        """A word that contains one of `names` is copyable even if its class is not."""
        output_words, replacements = list(words), {}
        has_same_spacing = self.src.has_word_spacing == self.tgt.has_word_spacing
        for index, word in enumerate(words):
            if word.is_target_language:
                continue
            if (text := self._find_target_spelling(word.text, names, excluded_entries)) is None:
                continue
            previous_words = output_words[max(index - 2, 0) : index]
            has_leading_space = self.tgt.has_word_spacing and text[0].isalpha()
            if (
                has_same_spacing
                or (previous_words and previous_words[-1].is_target_language)
                or _could_extend_number(previous_words, text)
            ):
                has_leading_space = word.has_leading_space
            output_words[index] = replacements[index] = word._replace(
                text=text, has_leading_space=has_leading_space, is_target_language=True
            )
        return SourceEdits(replacements=replacements)

    def _find_target_spelling(
        self, word: str, names: Collection[str], excluded_entries: Collection[LexiconEntry]
    ) -> str | None:
        if word[0].isdecimal() and word.isascii():
            return word
        if classify_word(word) not in self.copied_word_classes:
            return word if any(name in names for name in find_capitalized_words(word)) else None
        if fold_case(word) in self._frequent_words:
            return None
        if self.cognates.transliterator.transliterate(word) == word and not word.islower():
            return word  # a name is unchanged, whatever it was aligned with
        cognate = self.cognates.find_cognate(word, excluded_entries)
        return cognate.text if cognate else None

    def _find_copied_word_classes(self, corpus: AlignedCorpus) -> list[str]:
        word_counts: Counter[str] = Counter()
        copy_counts: Counter[str] = Counter()
        for source, target in zip(corpus.sources, corpus.targets, strict=True):
            target_text = join_words(target)
            for word in source:
                if word.text[0].isalpha() and fold_case(word.text) not in self._frequent_words:
                    word_counts[word_class := classify_word(word.text)] += 1
                    spelling = self.cognates.transliterator.transliterate(word.text)
                    copy_counts[word_class] += bool(spelling and spelling in target_text)
        copied_classes = {
            word_class
            for word_class, count in word_counts.items()
            if copy_counts[word_class] >= _MIN_COPIED_FRACTION * count
        }
        # A small corpus in another script may have no Latin names, which are copied by default.
        return sorted(copied_classes | (set(_LATIN_WORD_CLASSES) - word_counts.keys()))


@lru_cache(maxsize=1 << 16)
def classify_word(word: str) -> str:
    """Return the script and the case of `word`, such as `LATIN title`."""
    case = "upper" if word[1:] != word[1:].lower() and " " not in word else "lower"
    if case == "lower" and word[0].isupper():
        is_initial = len(word) == 1 and word.isascii()
        case = "upper" if is_initial else "title"
    return f"{unicodedata.name(word[0], '?').split()[0]} {case}"


def _could_extend_number(previous_words: Sequence[Word], text: str) -> bool:
    """Return whether only a space separates `text` from a previous number, as in `1969, 555`."""
    suffix = "".join(word.text for word in previous_words)[-2:]
    return bool(_SEPARATED_DIGITS.fullmatch(suffix + text[0]))


def _scale_vocabulary_size(language: Language, word_count: int) -> int:
    scale = min((word_count / _REFERENCE_WORD_COUNT) ** 0.5, _MAX_VOCABULARY_SCALE)
    step_count = round(language.vocabulary_size * scale / _VOCABULARY_SIZE_STEP)
    return _VOCABULARY_SIZE_STEP * max(step_count, 1)
