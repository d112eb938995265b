"""Synthetic training pairs, generated once during data preparation.

This module exports what a plugin needs (see docs/extending.md), and registers the built-in ones.
"""

from ldnmt_fairseq.annotators.training_pair import TrainingPair
from ldnmt_fairseq.augmentation import (  # noqa: F401
    cognate_variants,
    lexicon_entries,
    literal_pairs,
    modifier_blocks,
    name_noise,
    template_noise,
    term_pairs,
)
from ldnmt_fairseq.augmentation.base import AugmentationContext, register_augmentation

__all__ = ["AugmentationContext", "TrainingPair", "register_augmentation"]
