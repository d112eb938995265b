"""Soft lexical constraints: a reward for glossary terms, or for the source's entities."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from ldnmt_fairseq.data.vocabulary import PAD
from ldnmt_fairseq.generation.logits_processors.base import LogitsProcessor

type Terms = Sequence[Sequence[int]]
"""The target ids of each term that one translation should contain."""
type TermFinder = Callable[[Tensor], Sequence[Terms]]
"""Maps `src_tokens` to the terms of each sentence."""


class TermRewardProcessor(LogitsProcessor):
    """Reward a term token by token, so that its prefix stays in the beam.

    A hypothesis that abandons a term loses the reward so far. A complete term is rewarded once.

    Args:
        terms: The terms of each sentence. At least one sentence must have a term.
        reward_per_token: In nats.
        beam_size: The number of hypotheses per sentence.
        device: The device of the log-probabilities.
    """

    def __init__(
        self, terms: Sequence[Terms], reward_per_token: float, beam_size: int, device: torch.device
    ) -> None:
        max_term_count = max(map(len, terms))
        max_term_length = max(len(term) for sentence_terms in terms for term in sentence_terms)
        shape = len(terms), 1, max_term_count, max_term_length + 1
        term_ids = torch.full(shape, PAD, device="cpu")
        for sentence_index, sentence_terms in enumerate(terms):
            for term_index, term in enumerate(sentence_terms):
                term_ids[sentence_index, 0, term_index, : len(term)] = term_ids.new_tensor(term)
        self._term_ids = term_ids = term_ids.to(device)
        # Whether term j is an earlier duplicate of term i, shape `[batch, 1, i, j]`.
        self._is_duplicate = (term_ids[:, :, :, None] == term_ids[:, :, None]).all(4).tril(-1)
        self._matched_lengths = term_ids.new_zeros((len(terms), beam_size, max_term_count))
        self._reward_per_token = reward_per_token

    def process_scores(
        self, log_probs: Tensor, prefix_ids: Tensor, sentence_indices: Tensor
    ) -> Tensor:
        matched_lengths = self._matched_lengths[sentence_indices]
        next_ids, is_active = self._get_next_tokens(sentence_indices, matched_lengths)
        pending_rewards = matched_lengths * (next_ids != PAD) * self._reward_per_token
        # Not in place: the subtraction promotes bf16 log-probabilities to fp32.
        log_probs = log_probs - pending_rewards.sum(2, keepdim=True)
        rewards = (pending_rewards + self._reward_per_token) * is_active
        return log_probs.scatter_add_(2, next_ids, rewards)

    def reorder_beams(
        self, sentence_indices: Tensor, parent_beams: Tensor, token_ids: Tensor
    ) -> None:
        matched_lengths = self._matched_lengths[sentence_indices[:, None], parent_beams]
        next_ids, is_active = self._get_next_tokens(sentence_indices, matched_lengths)
        is_continued = (next_ids == token_ids[..., None]) & is_active
        self._matched_lengths[sentence_indices] = torch.where(
            next_ids == PAD, matched_lengths, (matched_lengths + 1) * is_continued
        )

    def _get_next_tokens(
        self, sentence_indices: Tensor, matched_lengths: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return each term's next id, or PAD if it is complete, and whether the term is active.

        Both have shape `[batch, beams, terms]`. A term is active if it is incomplete and its
        earlier duplicates are complete.
        """
        term_ids = self._term_ids[sentence_indices].expand(-1, matched_lengths.size(1), -1, -1)
        next_ids = term_ids.gather(3, matched_lengths[..., None]).squeeze(3)
        is_incomplete = next_ids != PAD
        is_blocked = (self._is_duplicate[sentence_indices] & is_incomplete[:, :, None]).any(3)
        return next_ids, is_incomplete & ~is_blocked
