"""Literal translations in addition to the free ones of a corpus in two related languages.

From free translations alone, a model learns to omit difficult clauses.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from statistics import mode

from ldnmt_fairseq.alignment.word_aligner import Link
from ldnmt_fairseq.annotators.lexical import LexicalAnnotator, classify_word
from ldnmt_fairseq.annotators.training_pair import TrainingPair
from ldnmt_fairseq.augmentation.base import AugmentationContext, register_augmentation
from ldnmt_fairseq.text.languages.base import Word

_MIN_UNALIGNED_FRACTION = 0.15
_MIN_UNALIGNED_COUNT = 3


@register_augmentation("literal-pairs", requires=LexicalAnnotator)
def add_literal_pairs(
    pairs: list[TrainingPair], context: AugmentationContext
) -> Iterator[TrainingPair]:
    """Append a word-for-word translation of each pair that has many unaligned source words.

    The languages count as related if the source's most frequent word class is copyable.
    """
    annotator = context.get_annotator(LexicalAnnotator)

    def translate_word(word: str) -> str:
        cognate = annotator.cognates.find_cognate(word) if word[0].isalpha() else None
        return cognate.text if cognate else word

    yield from pairs
    word_classes = (classify_word(word.text) for words in context.corpus.sources for word in words)
    if mode(word_classes) not in annotator.copied_word_classes:
        return
    for pair in pairs:
        if pair.is_original and has_low_alignment_coverage(pair.source, pair.links):
            target, links = build_monotonic_target(
                pair.replaced_source, pair.target, pair.links, translate_word
            )
            yield replace(pair, target=target, links=links, is_original=False)


def has_low_alignment_coverage(source: Sequence[Word], links: Sequence[Link]) -> bool:
    """Return whether the unaligned words in `source` reach both thresholds."""
    unaligned_count = len(source) - sum(len(source_span) for source_span, _ in links)
    return unaligned_count >= max(_MIN_UNALIGNED_COUNT, _MIN_UNALIGNED_FRACTION * len(source))


def build_monotonic_target(
    source: Sequence[Word],
    target: Sequence[Word],
    links: Sequence[Link],
    translate_word: Callable[[str], str],
) -> tuple[list[Word], list[Link]]:
    """Return a target that translates every word of `source` in source order, and its links.

    A target-language word is copied. Any other word yields its aligned words, or else the result
    of `translate_word`. An unaligned word of `target` is kept only if it is the final punctuation,
    or the single word between the translations of two adjacent source words.
    """
    target_spans = {span.start: target_span for span, target_span in links if len(span) == 1}
    aligned_indices = {index for _, target_span in links for index in target_span}
    new_target: list[Word] = []
    new_links: list[Link] = []
    for index, word in enumerate(source):
        span, previous_span = target_spans.get(index), target_spans.get(index - 1)
        if (
            span
            and previous_span
            and span.start - previous_span.stop == 1
            and previous_span.stop not in aligned_indices
        ):
            new_target.append(target[previous_span.stop])
        if word.is_target_language:
            translation = [Word(word.text, word.has_leading_space)]
        elif span:
            first, *rest = target[span.start : span.stop]
            translation = [first._replace(has_leading_space=word.has_leading_space), *rest]
        else:
            translation = [Word(translate_word(word.text), word.has_leading_space)]
        start = len(new_target)
        new_links.append((range(index, index + 1), range(start, start + len(translation))))
        new_target += translation
    if len(target) - 1 not in aligned_indices and not target[-1].text[0].isalnum():
        new_target.append(target[-1])
    return new_target, new_links
