"""Variants of the training pairs in which aligned words are replaced by other lexicon entries.

A model soon memorizes a small corpus, and then learns nothing more about the word pairs.
"""

import random
from collections.abc import Iterator, Mapping, Sequence

from ldnmt_fairseq.alignment.substitution import select_disjoint_links, substitute_spans
from ldnmt_fairseq.alignment.word_aligner import Link
from ldnmt_fairseq.annotators.similarity import GLOSSARY_ORIGIN, SimilarityAnnotator, WordPair
from ldnmt_fairseq.annotators.training_pair import TrainingPair
from ldnmt_fairseq.augmentation.base import AugmentationContext, register_augmentation
from ldnmt_fairseq.lexicon.lexicon import LexiconEntry
from ldnmt_fairseq.text.spans import Span, compute_word_spans

_WORDS_PER_VARIANT = 12
_MEAN_SUBSTITUTED_FRACTION = 0.5
# A substitute is a cognate, or else a reliable translation.
_MIN_SPELLING_SIMILARITY = 0.6
_MIN_TRANSLATION_PROBABILITY = 0.5
_MIN_LINK_COUNT = 3
# A random translation simulates a glossary term that the model would not generate.
_RANDOM_TERM_PROBABILITY = 0.08


@register_augmentation("cognate-variants", requires=SimilarityAnnotator)
def add_cognate_variants(
    pairs: list[TrainingPair], context: AugmentationContext
) -> Iterator[TrainingPair]:
    """Append variants of each pair, in proportion to its length."""
    annotator, rng = context.get_annotator(SimilarityAnnotator), context.rng
    yield from pairs
    substitutes = _list_substitutes(annotator)
    for pair in pairs:
        if not (pair.is_original and substitutes):
            continue
        for _ in range(int(len(pair.source) / _WORDS_PER_VARIANT + rng.random())):
            entry_count = len(pair.entries)
            link_count = round(rng.uniform(0, 2 * _MEAN_SUBSTITUTED_FRACTION) * entry_count)
            links = select_disjoint_links(rng.sample(list(pair.entries), entry_count), link_count)
            links.sort(key=lambda link: link[0].start)
            if links:
                new_entries = dict(zip(links, rng.choices(substitutes, k=len(links)), strict=True))
                yield _substitute_entries(pair, new_entries, substitutes, annotator, rng)


def _substitute_entries(
    pair: TrainingPair,
    new_entries: Mapping[Link, LexiconEntry],
    substitutes: Sequence[LexiconEntry],
    annotator: SimilarityAnnotator,
    rng: random.Random,
) -> TrainingPair:
    """Replace the words of each link in `new_entries`, which must be in source order."""
    source_changes, target_changes, random_terms, shift = [], [], [], 0
    for (source_span, target_span), (source_text, target_text) in new_entries.items():
        new_words = annotator.src.segment_phrase(source_text)
        if rng.random() < _RANDOM_TERM_PROBABILITY:
            _, target_text = rng.choice(substitutes)
            random_terms.append((source_span.start + shift, len(new_words), target_text))
        shift += len(new_words) - len(source_span)
        source_changes.append((source_span, new_words))
        target_changes.append((target_span, annotator.tgt.segment_phrase(target_text)))
    source = substitute_spans(pair.source, source_changes)
    spans = compute_word_spans(source)
    fixed_pairs = [
        WordPair(Span(spans[start].start, spans[start + word_count - 1].end), text, GLOSSARY_ORIGIN)
        for start, word_count, text in random_terms
    ]
    entries = {**pair.entries, **new_entries}
    word_pairs = annotator.find_word_pairs(source, entries.values(), fixed_pairs)
    return TrainingPair(
        source,
        substitute_spans(pair.target, target_changes),
        entries=entries,
        edits={annotator.name: annotator.insert_word_pairs(source, word_pairs)},
        is_variant=True,
    )


def _list_substitutes(annotator: SimilarityAnnotator) -> list[LexiconEntry]:
    """Return the entries that fit any context. In unspaced text, a Latin name would need spaces."""
    lexicon, transliterator = annotator.cognates.lexicon, annotator.cognates.transliterator
    return [
        (source, best.text)
        for source in lexicon.sources
        for best in lexicon.get_translations(source)[:1]
        if (
            transliterator.compute_similarity(source, best.text) >= _MIN_SPELLING_SIMILARITY
            or lexicon.get_best_translation(source, _MIN_TRANSLATION_PROBABILITY, _MIN_LINK_COUNT)
        )
        and (annotator.src.has_word_spacing or not best.text.isascii())
    ]
