"""The interface of an augmentation, and the construction of a system's training pairs."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ldnmt_fairseq.annotators.annotator_list import AnnotatorList
from ldnmt_fairseq.annotators.base import SourceAnnotator
from ldnmt_fairseq.annotators.registry import Registry
from ldnmt_fairseq.annotators.training_pair import TrainingPair, create_training_pairs
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.lexicon.aligned_corpus import AlignedCorpus


@dataclass(frozen=True)
class AugmentationContext:
    corpus: AlignedCorpus
    annotators: AnnotatorList
    """They are fitted on `corpus`."""
    rng: random.Random
    """One seeded generator for all augmentations, so their order affects the result."""

    def get_annotator[Annotator](self, annotator_class: type[Annotator]) -> Annotator:
        """Return the annotator that the augmentation was registered as requiring."""
        annotator = self.annotators.find_annotator(annotator_class)
        assert annotator is not None, f"register it with requires={annotator_class.__name__}"
        return annotator


type Augmentation = Callable[[list[TrainingPair], AugmentationContext], Iterable[TrainingPair]]
"""Maps all training pairs so far to the new training set."""


class _Registration(NamedTuple):
    augment_pairs: Augmentation
    required_class: type[SourceAnnotator] | None


AUGMENTATIONS = Registry[_Registration]("augmentation")


def register_augmentation[Function: Augmentation](
    name: str, *, requires: type[SourceAnnotator] | None = None
) -> Callable[[Function], Function]:
    """Return a decorator that makes a function available to system files as `name`.

    `requires` is the class of an annotator that the system must list, too.
    """

    def register_function(function: Function) -> Function:
        source_file = function.__code__.co_filename
        AUGMENTATIONS.add_item(name, _Registration(function, requires), source_file)
        return function

    return register_function


def validate_augmentations(names: Sequence[str], annotators: AnnotatorList) -> None:
    """Raise `InputError` if an augmentation lacks its annotator, or the reverse."""
    for name in names:
        required_class = AUGMENTATIONS.get_item(name).required_class
        if required_class and not annotators.find_annotator(required_class):
            raise InputError(
                f"augmentation {name} requires the annotator {required_class.name}; "
                "add that to `annotators`, or list `augmentations` without it"
            )
    for annotator in annotators:
        if missing := [name for name in annotator.required_augmentations if name not in names]:
            raise InputError(
                f"annotator {annotator.name} would have no hints in training; "
                f"add {', '.join(missing)} to `augmentations`"
            )


def build_training_pairs(
    corpus: AlignedCorpus,
    annotators: AnnotatorList,
    augmentation_names: Sequence[str],
    *,
    with_alignment: bool = False,
) -> list[TrainingPair]:
    """Fit `annotators`, annotate `corpus`, and apply the augmentations in order.

    `with_alignment` gives the pairs their links even if no annotator requires them.
    """
    for annotator in annotators:
        annotator.fit(corpus)
    with_alignment |= annotators.input_spec.requires_alignment
    pairs = create_training_pairs(corpus, with_alignment=with_alignment)
    pairs = annotators.annotate_training_pairs(pairs)
    context = AugmentationContext(corpus, annotators, random.Random(0))
    for name in augmentation_names:
        augmented_pairs = AUGMENTATIONS.get_item(name).augment_pairs(pairs, context)
        pairs = annotators.annotate_training_pairs(augmented_pairs)
    return pairs
