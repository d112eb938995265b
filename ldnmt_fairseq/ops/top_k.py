"""Selection of the highest-scoring continuations in beam search."""

import torch
from torch import Tensor

from ldnmt_fairseq.ops import capabilities
from ldnmt_fairseq.utils.array_types import Array


def select_top_k(log_probs: Tensor, cumulative_scores: Array, k: int) -> tuple[Array, Array]:
    """Select each sentence's `k` largest sums of a beam's score and a token's log-probability.

    Args:
        log_probs: Shape `[batch, beams, vocabulary]`.
        cumulative_scores: fp32, shape `[batch, beams]`.
        k: The number of candidates per sentence.

    Returns:
        The sums in descending order, and their flat indices into `beams * vocabulary`.
        Both have shape `[batch, k]`. The index of a sum of -inf is arbitrary.
    """
    if capabilities.uses_cpu_kernels(log_probs):
        from ldnmt_fairseq.ops.cpu.top_k import select_top_k_cpu

        return select_top_k_cpu(log_probs, cumulative_scores, k)
    return select_top_k_reference(log_probs, cumulative_scores, k)


def select_top_k_reference(
    log_probs: Tensor, cumulative_scores: Array, k: int
) -> tuple[Array, Array]:
    """Portable `select_top_k`."""
    sums = log_probs + torch.as_tensor(cumulative_scores, device=log_probs.device)[..., None]
    scores, flat_indices = sums.flatten(1).topk(k)
    return scores.numpy(force=True), flat_indices.numpy(force=True)
