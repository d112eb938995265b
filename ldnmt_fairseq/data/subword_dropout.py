"""`--subword-dropout`: training on a different tokenization of the sources in each epoch."""

import numpy as np

from ldnmt_fairseq.data.source_tensor import mask_auxiliary_tokens
from ldnmt_fairseq.data.vocabulary import PAD, Vocabulary
from ldnmt_fairseq.utils.array_types import TokenIds


class SubwordDropout:
    """Replaces each source subword, with `probability`, by its two constituent subwords."""

    def __init__(self, vocabulary: Vocabulary, probability: float) -> None:
        self._probability = probability
        self._splits = vocabulary.find_subword_splits()

    def __call__(self, sentence: TokenIds, rng: np.random.Generator) -> TokenIds:
        """Return a new source tensor. Both constituents inherit the subword's factors."""
        splits = self._splits[mask_auxiliary_tokens(sentence)]  # [length, 2]
        split_mask = (splits[:, 0] != PAD) & (rng.random(len(sentence)) < self._probability)
        result = sentence.repeat(1 + split_mask, axis=0)
        constituent_mask = split_mask.repeat(1 + split_mask)
        result.reshape(len(result), -1)[constituent_mask, 0] = splits[split_mask].ravel()
        return result
