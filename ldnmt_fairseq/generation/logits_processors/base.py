"""The interface of the logits processors.

Those that match patterns do so in NumPy, like the beam search, and apply the result in torch.
"""

from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from ldnmt_fairseq.utils.array_types import Array


class LogitsProcessor(Protocol):
    """A decoding rule for one batch. Subclass it to inherit the stateless `reorder_beams`."""

    def process_scores(
        self, log_probs: Tensor, prefix_ids: Tensor, sentence_indices: Tensor
    ) -> Tensor:
        """Return the modified `log_probs`, which may be overwritten.

        Args:
            log_probs: Of the next token, shape `[batch, beams, vocabulary]`.
            prefix_ids: The start symbol and the tokens so far, shape `[batch, beams, 1 + step]`.
            sentence_indices: Each row's index in the initial batch, shape `[batch]`. The search
                removes rows as their sentences finish.
        """

    def reorder_beams(
        self, sentence_indices: Tensor, parent_beams: Tensor, token_ids: Tensor
    ) -> None:
        """Update any per-hypothesis state after a step.

        Args:
            sentence_indices: As in the preceding call of `process_scores`.
            parent_beams: The beam that each hypothesis continues, shape `[batch, beams]`.
            token_ids: The token that each hypothesis appends, shape `[batch, beams]`.
        """
        return


def get_step(prefix_ids: Tensor) -> int:
    """Return the number of generated tokens in the `prefix_ids` of `process_scores`."""
    return prefix_ids.size(2) - 1


def get_last_tokens(prefix_ids: Tensor, count: int) -> Array:
    """Return the end of each prefix, left-padded with -1: shape `[batch, beams, count]`."""
    token_ids = prefix_ids.numpy(force=True)[..., -count:]
    result = np.full((*token_ids.shape[:2], count), -1)
    result[..., -token_ids.shape[2] :] = token_ids
    return result


def add_token_scores(log_probs: Tensor, token_ids: Array, mask: Array, score: float) -> Tensor:
    """Add `score` in place for each of `token_ids` in `mask`. Both have shape `[batch, beams, n]`.

    The beam dimension of `token_ids` may be 1.
    """
    if not mask.any():
        return log_probs
    indices = torch.as_tensor(token_ids * mask, device=log_probs.device)  # no id is -1
    changes = torch.as_tensor(score * mask, dtype=log_probs.dtype, device=log_probs.device)
    return log_probs.scatter_add_(2, indices, changes)
