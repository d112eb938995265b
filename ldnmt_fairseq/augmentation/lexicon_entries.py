"""The entries of `--lexicon` as training pairs."""

from collections.abc import Iterator

from ldnmt_fairseq.annotators.training_pair import TrainingPair
from ldnmt_fairseq.augmentation.base import AugmentationContext, register_augmentation


@register_augmentation("lexicon-entries")
def add_lexicon_entries(
    pairs: list[TrainingPair], context: AugmentationContext
) -> Iterator[TrainingPair]:
    """Append each entry as a pair whose two sides are aligned as a whole."""
    yield from pairs
    for source_text, target_text in context.corpus.user_entries:
        source = context.annotators.src.segment_phrase(source_text)
        target = context.annotators.tgt.segment_phrase(target_text)
        yield TrainingPair(source, target, [(range(len(source)), range(len(target)))])
