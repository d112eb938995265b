"""Rules for individual vocabulary entries."""

import math
from dataclasses import dataclass

from torch import Tensor

from ldnmt_fairseq.data.vocabulary import UNK
from ldnmt_fairseq.generation.logits_processors.base import LogitsProcessor


@dataclass
class BannedTokensProcessor(LogitsProcessor):
    token_ids: tuple[int, ...]

    def process_scores(
        self, log_probs: Tensor, prefix_ids: Tensor, sentence_indices: Tensor
    ) -> Tensor:
        for token_id in self.token_ids:
            log_probs[..., token_id] = -math.inf
        return log_probs


@dataclass
class UnknownTokenPenalty(LogitsProcessor):
    penalty: float
    """In nats: `--unkpen`."""

    def process_scores(
        self, log_probs: Tensor, prefix_ids: Tensor, sentence_indices: Tensor
    ) -> Tensor:
        log_probs[..., UNK] -= self.penalty
        return log_probs
