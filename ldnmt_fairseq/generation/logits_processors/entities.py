"""A penalty against truncating or extending the source's entities: its numbers and names."""

from collections.abc import Iterable
from functools import partial
from itertools import groupby

import numpy as np
import regex
import torch
import torch.nn.functional as F
from torch import Tensor

from ldnmt_fairseq.data.vocabulary import PAD
from ldnmt_fairseq.generation.logits_processors.base import LogitsProcessor, get_last_tokens
from ldnmt_fairseq.generation.logits_processors.repetition import extract_trigrams, match_bigram
from ldnmt_fairseq.generation.logits_processors.terms import Terms
from ldnmt_fairseq.text.subword_tokenizer import CASE_MARKER, SPACE_MARKER

# Token classes, numbered as the groups of the pattern. Those from `_LETTERS` on continue a word.
_OTHER, _WORD_START, _LETTERS, _DIGIT, _SEPARATOR = range(5)
_TOKEN_CLASS = regex.compile(
    rf"({CASE_MARKER}|{SPACE_MARKER}\p{{Latin}}+)|(\p{{Latin}}+)|(\d)|([.,:])"
)


def classify_tokens(symbols: Iterable[str]) -> Tensor:
    """Return each symbol's role in an entity, shape `[vocabulary + 1]`. The last is for id -1."""
    matches = map(_TOKEN_CLASS.fullmatch, symbols)
    return torch.tensor([*(match.lastindex if match else _OTHER for match in matches), _OTHER])


def extract_entity_terms(copyable_ids: Tensor, token_classes: Tensor) -> list[Terms]:
    """Return each sentence's entities. The arguments are those of `EntityContinuationPenalty`."""
    return [
        [list(ids) for is_entity, ids in groupby(row, lambda token_id: token_id >= 0) if is_entity]
        for row in _mask_non_entities(copyable_ids, token_classes).tolist()
    ]


def _mask_non_entities(copyable_ids: Tensor, token_classes: Tensor) -> Tensor:
    classes = token_classes[copyable_ids]
    is_digit = F.pad(classes == _DIGIT, (1, 1))
    is_between_digits = is_digit[:, :-2] & is_digit[:, 2:]
    is_outside = (classes == _OTHER) | (classes == _SEPARATOR) & ~is_between_digits
    return copyable_ids.masked_fill(is_outside, -1)


class EntityContinuationPenalty(LogitsProcessor):
    """Inside an entity, penalize every token except the entity's next one.

    Also penalize letters after a complete name, and a digit that extends a number differently
    from the source: 48 and 49 would otherwise merge into 48,49.

    Args:
        copyable_ids: The source as target ids, with -1 for other tokens. Shape `[batch, length]`.
        token_classes: The result of `classify_tokens`.
        penalty: In nats.
    """

    def __init__(self, copyable_ids: Tensor, token_classes: Tensor, penalty: float) -> None:
        self._token_classes = token_classes.numpy(force=True)
        self._penalty = penalty
        classes = token_classes[:-1]
        # The penalized tokens of each state in `process_scores`, shape `[3, vocabulary]`.
        self._state_masks = torch.stack([classes >= _OTHER, classes == _LETTERS, classes == _DIGIT])
        entity_ids = _mask_non_entities(copyable_ids, token_classes)
        self._trigrams = extract_trigrams(F.pad(entity_ids, (0, 1), value=-1)).numpy(force=True)

    def process_scores(
        self, log_probs: Tensor, prefix_ids: Tensor, sentence_indices: Tensor
    ) -> Tensor:
        last_bigram = get_last_tokens(prefix_ids, 2)
        bigram_classes = self._token_classes[last_bigram]
        last_bigram[bigram_classes == _OTHER] = -1
        trigrams = self._trigrams[sentence_indices.numpy(force=True), None]  # [batch, 1, length, 3]
        is_match = match_bigram(trigrams[..., 0], trigrams[..., 1], last_bigram)
        is_match &= trigrams[..., 1] >= 0
        next_ids = trigrams[..., -1]

        # Where one entity ends and a longer one continues, the model chooses.
        may_end = (is_match & (self._token_classes[next_ids] < _LETTERS)).any(2)
        must_continue = is_match.any(2) & ~may_end
        previous_class, last_class = np.unstack(bigram_classes, axis=2)
        in_number = (last_class == _DIGIT) | (last_class == _SEPARATOR) & (previous_class == _DIGIT)
        is_capitalized = (last_class == _WORD_START) & (previous_class == _WORD_START)
        in_word = (last_class == _LETTERS) | is_capitalized
        states = np.stack([must_continue, may_end & in_word, in_number & ~must_continue], 2)
        if not states.any():
            return log_probs

        to_tensor = partial(torch.as_tensor, device=log_probs.device)
        exempt_ids = to_tensor(np.where(is_match & (next_ids >= 0), next_ids, PAD))
        exempt_log_probs = log_probs.gather(2, exempt_ids)
        # A matrix product applies all three states in one pass over the vocabulary.
        weights = to_tensor(states.reshape(-1, 3), dtype=log_probs.dtype)
        state_masks = self._state_masks.to(log_probs)
        log_probs.view(len(weights), -1).addmm_(weights, state_masks, alpha=-self._penalty)
        return log_probs.scatter_(2, exempt_ids, exempt_log_probs)
