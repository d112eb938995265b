"""Penalties against repetition, which a model rarely sees in training and cannot stop."""

from collections.abc import Iterable

import numpy as np
import regex
import torch.nn.functional as F
from torch import Tensor

from ldnmt_fairseq.data.vocabulary import PAD, Vocabulary
from ldnmt_fairseq.generation.logits_processors.base import (
    LogitsProcessor,
    add_token_scores,
    get_last_tokens,
)
from ldnmt_fairseq.text.subword_tokenizer import CASE_MARKER, SPACE_MARKER
from ldnmt_fairseq.utils.array_types import Array

_MAX_STUTTER_LENGTH = 4
_CONTEXT_LENGTH = 2 * _MAX_STUTTER_LENGTH - 1
_WORD_START = regex.compile(rf"{CASE_MARKER}|{SPACE_MARKER}\pL[\pL\pM]*")
_LETTERS = regex.compile(rf"{SPACE_MARKER}?[\pL\pM]+")


def extract_trigrams(token_ids: Tensor) -> Tensor:
    """Return the trigram that ends at each position, padded with -1: shape `[..., length, 3]`."""
    return F.pad(token_ids, (2, 0), value=-1).unfold(-1, 3, 1)


def match_bigram(first_ids: Array, second_ids: Array, bigram: Array) -> Array:
    """Mark the pairs that equal each hypothesis's `bigram`: shape `[batch, beams, length]`."""
    is_match: Array = (first_ids == bigram[..., :1]) & (second_ids == bigram[..., 1:])
    return is_match


class TrigramRepetitionPenalty(LogitsProcessor):
    """Penalize a token once for each earlier occurrence of the trigram that it would complete.

    Args:
        copyable_ids: The source as target ids, with -1 for other tokens. Shape `[batch, length]`.
            A trigram that the source repeats may be repeated as often without a penalty.
        penalty: In nats.
    """

    def __init__(self, copyable_ids: Tensor, penalty: float) -> None:
        self._penalty = penalty
        trigrams = extract_trigrams(copyable_ids)
        is_repeated = (trigrams[:, :, None] == trigrams[:, None]).all(3).tril(-1).any(2)
        is_allowed = is_repeated & (trigrams >= 0).all(2)
        self._allowed_trigrams = trigrams.where(is_allowed[..., None], PAD).numpy(force=True)

    def process_scores(
        self, log_probs: Tensor, prefix_ids: Tensor, sentence_indices: Tensor
    ) -> Tensor:
        token_ids, last_bigram = prefix_ids.numpy(force=True), get_last_tokens(prefix_ids, 2)
        is_match = match_bigram(token_ids[..., :-2], token_ids[..., 1:-1], last_bigram)
        add_token_scores(log_probs, token_ids[..., 2:], is_match, -self._penalty)
        allowed = self._allowed_trigrams[sentence_indices.numpy(force=True), None]
        is_match = match_bigram(allowed[..., 0], allowed[..., 1], last_bigram)
        return add_token_scores(log_probs, allowed[..., 2], is_match, self._penalty)


def mark_stutter_tokens(vocabulary: Vocabulary, target_words: Iterable[str]) -> Array:
    """Return which tokens can start and which can end a stutter: shape `[2, vocabulary + 1]`.

    A syllable that one of `target_words` reduplicates, as in `luôn luôn`, starts none. The last
    column is for id -1.
    """
    masks = np.array(
        [
            [*(bool(pattern.fullmatch(symbol)) for symbol in vocabulary.symbols), False]
            for pattern in (_WORD_START, _LETTERS)
        ]
    )
    for first, _, second in (word.partition(" ") for word in target_words):
        if first == second:
            masks[0, vocabulary.index(SPACE_MARKER + first)] = False
    return masks


class StutterPenalty(LogitsProcessor):
    """Penalize the token that would complete an immediate repetition of words, as in `và và`.

    Args:
        copyable_ids: The source as target ids, with -1 for other tokens. Shape `[batch, length]`.
            A sentence whose copyable words are repeated, as in `Bora Bora`, is exempt.
        token_masks: The result of `mark_stutter_tokens`.
        penalty: In nats.
    """

    def __init__(self, copyable_ids: Tensor, token_masks: Array, penalty: float) -> None:
        self._can_start, self._can_end = token_masks
        # Indices from the end of a context, shape `[lengths, max length]`: row n - 1 has the n
        # tokens of the first occurrence, then of the second. Shorter rows repeat their last index.
        lengths = np.arange(1, _MAX_STUTTER_LENGTH + 1)[:, None]
        offsets = np.minimum(lengths.T - 1, lengths - 1)
        self._first, self._second = offsets - 2 * lengths + 1, offsets - lengths + 1
        self._is_last = offsets == lengths - 1
        padded_ids = F.pad(copyable_ids, (_CONTEXT_LENGTH, 0), value=-1)
        windows = padded_ids.unfold(1, _CONTEXT_LENGTH + 1, 1).numpy(force=True)
        completing_ids, is_stutter = self._find_stutters(windows[..., :-1])
        is_repeated = is_stutter & (completing_ids == windows[..., -1:])
        self._is_active = ~is_repeated.any((1, 2))[:, None, None]  # [batch, 1, 1]
        self._penalty = penalty

    def process_scores(
        self, log_probs: Tensor, prefix_ids: Tensor, sentence_indices: Tensor
    ) -> Tensor:
        contexts = get_last_tokens(prefix_ids, _CONTEXT_LENGTH)
        completing_ids, is_stutter = self._find_stutters(contexts)
        is_stutter &= self._is_active[sentence_indices.numpy(force=True)]
        return add_token_scores(log_probs, completing_ids, is_stutter, -self._penalty)

    def _find_stutters(self, contexts: Array) -> tuple[Array, Array]:
        """For each length, return the next token that would repeat it, and whether it applies."""
        first, second = contexts.take(self._first, -1), contexts.take(self._second, -1)
        # The last token of the second occurrence is the next one, which `contexts` lacks.
        is_repeated = ((first == second) | self._is_last).all(-1)
        start_ids, end_ids = first[..., 0], first[..., -1]
        return end_ids, is_repeated & self._can_start[start_ids] & self._can_end[end_ids]
