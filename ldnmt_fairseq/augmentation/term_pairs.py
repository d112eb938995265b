"""Training pairs with terms, both taken from the target and guessed from the lexicon."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ldnmt_fairseq.alignment.substitution import select_disjoint_links, substitute_spans
from ldnmt_fairseq.alignment.word_aligner import Link
from ldnmt_fairseq.annotators.terms import Term, TermAppendAnnotator
from ldnmt_fairseq.annotators.training_pair import TrainingPair
from ldnmt_fairseq.augmentation.base import AugmentationContext, register_augmentation
from ldnmt_fairseq.lexicon.lexicon import LexiconEntry
from ldnmt_fairseq.text.spans import Span, compute_word_spans

# The maximum number of pairs for the same one entry, or two entries: the paper's k1 and k2.
_MAX_PAIR_COUNTS = {1: 100, 2: 30}
# A glossary requests translations that the model would not generate. With this probability a term
# is random, in the target too, so that the model can predict it only by copying.
_RANDOM_TERM_PROBABILITY = 0.5
_GUESSED_PAIR_PROBABILITY = 0.5


@register_augmentation("aligned-terms", requires=TermAppendAnnotator)
def add_aligned_terms(
    pairs: list[TrainingPair], context: AugmentationContext
) -> Iterator[TrainingPair]:
    """Prepend at most one variant of each pair, with one or two aligned words as glossary terms."""
    annotator, rng = context.get_annotator(TermAppendAnnotator), context.rng
    originals = [pair for pair in pairs if pair.is_original]
    all_targets = sorted({target for pair in originals for _, target in pair.entries.values()})
    pair_counts: Counter[frozenset[LexiconEntry]] = Counter()
    for pair in rng.sample(originals, len(originals)):
        shuffled_links = rng.sample(list(pair.entries), len(pair.entries))
        links = select_disjoint_links(shuffled_links, rng.choice(list(_MAX_PAIR_COUNTS)))
        entries = frozenset(pair.entries[link] for link in links)
        if links and pair_counts[entries] < _MAX_PAIR_COUNTS[len(links)]:
            pair_counts[entries] += 1
            yield _create_term_variant(pair, links, annotator, all_targets, rng)
    yield from pairs


@register_augmentation("guessed-terms", requires=TermAppendAnnotator)
def add_guessed_terms(
    pairs: list[TrainingPair], context: AugmentationContext
) -> Iterator[TrainingPair]:
    """Follow some pairs by a variant with leave-one-out guesses, which may be wrong."""
    annotator = context.get_annotator(TermAppendAnnotator)
    for pair in pairs:
        yield pair
        if (
            pair.is_original
            and context.rng.random() < _GUESSED_PAIR_PROBABILITY
            and (terms := annotator.guess_terms(pair.source, pair.entries.values()))
        ):
            yield pair.create_variant(annotator.name, annotator.insert_terms(terms))


def _create_term_variant(
    pair: TrainingPair,
    links: Sequence[Link],
    annotator: TermAppendAnnotator,
    all_targets: Sequence[str],
    rng: random.Random,
) -> TrainingPair:
    word_spans, target, terms = compute_word_spans(pair.source), pair.target, []
    # From right to left, so that a substitution does not move the remaining spans.
    for source_span, target_span in sorted(links, key=lambda link: -link[1].start):
        _, text = pair.entries[source_span, target_span]
        if rng.random() < _RANDOM_TERM_PROBABILITY:
            # Glossary terms are often longer than aligned entries.
            random_targets = rng.choices(all_targets, k=rng.choice([1, 1, 2]))
            text = (" " * annotator.tgt.has_word_spacing).join(random_targets)
            target = substitute_spans(target, [(target_span, annotator.tgt.segment_phrase(text))])
        span = Span(word_spans[source_span[0]].start, word_spans[source_span[-1]].end)
        terms.append(Term(span, text))
    variant = pair.create_variant(annotator.name, annotator.insert_terms(terms))
    return variant if target is pair.target else replace(variant, target=target, links=())
