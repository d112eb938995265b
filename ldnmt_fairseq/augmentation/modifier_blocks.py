"""Training pairs with the translations of their modifier blocks."""

from collections.abc import Iterator

from ldnmt_fairseq.annotators.modifier import ModifierAnnotator
from ldnmt_fairseq.annotators.training_pair import TrainingPair
from ldnmt_fairseq.augmentation.base import AugmentationContext, register_augmentation


@register_augmentation("modifier-blocks", requires=ModifierAnnotator)
def add_modifier_blocks(
    pairs: list[TrainingPair], context: AugmentationContext
) -> Iterator[TrainingPair]:
    """Follow a pair by one with its target's blocks, as in the paper, and one with predictions."""
    annotator = context.get_annotator(ModifierAnnotator)
    for pair in pairs:
        yield pair
        if pair.is_original:
            target = context.corpus.decapitalize_target(pair.target)
            for edits in (
                annotator.annotate_with_reference(pair.source, target),
                annotator.predict_leave_one_out(pair, target),
            ):
                if edits.insertions:
                    yield pair.create_variant(annotator.name, edits)
