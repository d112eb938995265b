"""The output of one annotator, and the merging of several outputs into one model input.

Every annotator refers to the same unannotated words, so none sees what another one has inserted.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ldnmt_fairseq.annotators.annotated_source import AnnotatedSource, SourceAnnotation
from ldnmt_fairseq.text.factors import AUXILIARY_FACTOR, NO_TAG
from ldnmt_fairseq.text.languages.base import Language, Word, join_words
from ldnmt_fairseq.text.spans import Span, compute_word_spans, split_words_at_offsets

type FactorValues = Mapping[str, str]
"""The values of one word, by factor name. An omitted factor has the value `NO_TAG`."""
type _FactoredWord = tuple[Word, FactorValues]


@dataclass(frozen=True)
class Insertion:
    """Target text that follows, or replaces, adjacent character spans of the source."""

    source: Sequence[tuple[Span, FactorValues]]
    """Ascending spans of `join_words(words)`. A word is split if a span starts or ends in it."""
    target: Sequence[tuple[str, FactorValues]]
    mirrored: bool = False
    replaces_source: bool = False
    has_leading_space: bool | None = None
    """Whether a space precedes each target text. The default follows the target language."""
    repeated_source_factors: FactorValues | None = None
    """If set, the source words are repeated before the target text, with these values."""

    @property
    def is_inline(self) -> bool:
        """Whether the target text belongs to the source sequence, not the auxiliary one."""
        return not any(AUXILIARY_FACTOR in values for _, values in self.target)


class TargetSentence(NamedTuple):
    """A segmented target sentence, such as a template, inserted before word `word_index`."""

    word_index: int
    words: Sequence[Word]
    factors: Mapping[str, Sequence[str]]
    hint: SourceAnnotation | None = None


@dataclass(frozen=True)
class SourceEdits:
    """What one annotator adds to a sentence."""

    factors: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each factor name, one value per source word."""
    replacements: Mapping[int, Word] = field(default_factory=dict)
    """Substitutes by word index. They do not apply to words that have an inline insertion."""
    insertions: Sequence[Insertion] = ()
    target_sentences: Sequence[TargetSentence] = ()
    glossary_match_count: int = 0


@dataclass(slots=True)
class _Slot:
    """A source word or a fragment of one, and the words that are inserted after it."""

    word_index: int
    word: Word
    factors: dict[str, str]
    is_replaceable: bool
    is_deleted: bool = False
    continues_hint: bool = False
    inserted_words: list[_FactoredWord] = field(default_factory=list)


def apply_replacements(words: Sequence[Word], edits: Iterable[SourceEdits]) -> list[Word]:
    """Return `words` with the replacements of `edits`, and with nothing inserted."""
    replaced_words = list(words)
    for edit in edits:
        for index, word in edit.replacements.items():
            replaced_words[index] = word
    return replaced_words


def apply_edits(
    words: Sequence[Word],
    edits: Sequence[SourceEdits],
    factor_names: Sequence[str],
    target_language: Language,
) -> AnnotatedSource:
    """Merge `edits`, each of which refers to `words`, into one input with `factor_names`."""
    replaced_words = apply_replacements(words, edits)
    word_factors = {name: values for edit in edits for name, values in edit.factors.items()}
    insertions = [insertion for edit in edits for insertion in edit.insertions]
    sentences = [sentence for edit in edits for sentence in edit.target_sentences]
    if not insertions and not sentences:
        no_values = [NO_TAG] * len(words)
        factors = {name: list(word_factors.get(name, no_values)) for name in factor_names}
        return AnnotatedSource(replaced_words, factors)

    slots = _create_slots(words, word_factors, insertions, target_language)
    factored_words, boundaries = _flatten_slots(slots, replaced_words, sentences)
    text = join_words(words)
    return AnnotatedSource(
        [word for word, _ in factored_words],
        {name: [values.get(name, NO_TAG) for _, values in factored_words] for name in factor_names},
        [_build_hint(text, insertion) for insertion in insertions]
        + [sentence.hint for sentence in sentences if sentence.hint],
        sum(edit.glossary_match_count for edit in edits),
        boundaries,
    )


def _create_slots(
    words: Sequence[Word],
    word_factors: Mapping[str, Sequence[str]],
    insertions: Sequence[Insertion],
    target_language: Language,
) -> list[_Slot]:
    offsets = (offset for item in insertions for span, _ in item.source for offset in span)
    word_spans = compute_word_spans(words)
    slots, slot_starts, index = [], [], 0
    for word, span in split_words_at_offsets(words, offsets):
        while word_spans[index].end <= span.start:
            index += 1
        factors = {name: values[index] for name, values in word_factors.items()}
        slots.append(_Slot(index, word, factors, is_replaceable=span == word_spans[index]))
        slot_starts.append(span.start)

    for insertion in insertions:
        covered_slots: list[_Slot] = []
        for span, values in insertion.source:
            start, end = (bisect_left(slot_starts, offset) for offset in span)
            for slot in slots[start:end]:
                slot.factors |= values
                covered_slots.append(slot)
        _attach_insertion(insertion, covered_slots, target_language)
    return slots


def _attach_insertion(insertion: Insertion, slots: list[_Slot], target_language: Language) -> None:
    is_inline = insertion.is_inline
    for slot in slots:
        slot.is_replaceable &= not is_inline
        slot.is_deleted |= insertion.replaces_source
        slot.continues_hint |= slot is not slots[0]
    inserted_words = slots[-1].inserted_words
    if insertion.repeated_source_factors is not None:
        inserted_words += ((slot.word, insertion.repeated_source_factors) for slot in slots)
    for text, values in insertion.target:
        for word in target_language.segment_phrase(text, insertion.has_leading_space):
            inserted_words.append((word._replace(is_target_language=True), values))


def _flatten_slots(
    slots: Sequence[_Slot], replaced_words: Sequence[Word], sentences: Sequence[TargetSentence]
) -> tuple[list[_FactoredWord], dict[int, int]]:
    """Return the words in input order, and `AnnotatedSource.boundaries`."""
    sentence_words: defaultdict[int, list[_FactoredWord]] = defaultdict(list)
    for sentence in sentences:
        for index, word in enumerate(sentence.words):
            values = {name: column[index] for name, column in sentence.factors.items()}
            target_word = word._replace(is_target_language=True)
            sentence_words[sentence.word_index].append((target_word, values))

    factored_words: list[_FactoredWord] = []
    boundaries, previous_index = {}, None
    for slot in slots:
        if (index := slot.word_index) != previous_index:
            factored_words += sentence_words.get(index, ())
            if not slot.continues_hint:
                boundaries[index] = len(factored_words)
        if not slot.is_deleted:
            word = replaced_words[index] if slot.is_replaceable else slot.word
            factored_words.append((word, slot.factors))
        factored_words += slot.inserted_words
        previous_index = index
    boundaries[len(replaced_words)] = len(factored_words)
    return factored_words + sentence_words[len(replaced_words)], boundaries


def _build_hint(text: str, insertion: Insertion) -> SourceAnnotation:
    sources = [text[span.start : span.end] for span, _ in insertion.source]
    return SourceAnnotation(sources, [target for target, _ in insertion.target], insertion.mirrored)
