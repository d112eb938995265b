"""Close templates, of which a corpus has too few for a model to learn their use."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from rapidfuzz.distance import Levenshtein

from ldnmt_fairseq.alignment.substitution import substitute_spans
from ldnmt_fairseq.annotators.template import TemplateAnnotator
from ldnmt_fairseq.annotators.training_pair import TrainingPair
from ldnmt_fairseq.augmentation.base import AugmentationContext, register_augmentation
from ldnmt_fairseq.text.languages.base import Word

_NOISY_TEMPLATE_PROBABILITY = 0.35
# A template from `--templates` has no match score. These simulate that case.
_RETRIEVED_SCORE_DROPOUT = 0.03
_NOISY_SCORE_DROPOUT = 0.1
# A negative rate is clipped to 0, so that some templates equal the target.
_EDIT_RATE_RANGE = -0.08, 0.45


@register_augmentation("template-noise", requires=TemplateAnnotator)
def add_template_noise(
    pairs: list[TrainingPair], context: AugmentationContext
) -> Iterator[TrainingPair]:
    """Follow some pairs by a variant whose template is an edited target, and drop some scores."""
    annotator, rng = context.get_annotator(TemplateAnnotator), context.rng
    words_by_pos = defaultdict(list)
    for target in context.corpus.targets:
        for word in target:
            words_by_pos[word.pos].append(word)
    for pair in pairs:
        if not pair.is_original:
            yield pair
            continue
        edits, end_index = pair.edits[annotator.name], len(pair.source)
        if edits.target_sentences and rng.random() < _RETRIEVED_SCORE_DROPOUT:
            template = annotator.build_template(end_index, edits.target_sentences[0].words, None)
            yield pair.replace_edits(annotator.name, replace(edits, target_sentences=[template]))
        else:
            yield pair
        if rng.random() < _NOISY_TEMPLATE_PROBABILITY:
            words = _edit_randomly(pair.target, words_by_pos, rng)
            has_score = rng.random() >= _NOISY_SCORE_DROPOUT
            score = Levenshtein.normalized_similarity(words, pair.target) if has_score else None
            template = annotator.build_template(end_index, words, score)
            yield pair.create_variant(annotator.name, replace(edits, target_sentences=[template]))


def _edit_randomly(
    words: list[Word], words_by_pos: Mapping[str | None, list[Word]], rng: random.Random
) -> list[Word]:
    """Substitute, delete or extend short spans. New words have the same parts of speech."""
    edit_rate = max(rng.uniform(*_EDIT_RATE_RANGE), 0)
    substitutions, start = [], 0
    while start < len(words):
        span = range(start, min(start + rng.choice([1, 1, 1, 2, 3]), len(words)))
        start = span.stop
        if rng.random() < edit_rate:
            old_words = words[span.start : span.stop]
            new_words = [rng.choice(words_by_pos[word.pos]) for word in old_words]
            choices = [new_words, new_words, new_words, [], old_words + new_words]
            substitutions.append((span, rng.choice(choices)))
    return substitute_spans(words, substitutions) or words
