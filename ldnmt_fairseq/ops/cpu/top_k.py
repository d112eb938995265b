"""Single-pass top-k selection. torch's `topk` copies and sorts its input."""

import numpy as np
from torch import Tensor

from ldnmt_fairseq.ops.cpu.numerics import view_as_array
from ldnmt_fairseq.utils.array_types import Array
from ldnmt_fairseq.utils.jit import compile_kernel

_BLOCK_SIZE = 64


def select_top_k_cpu(log_probs: Tensor, cumulative_scores: Array, k: int) -> tuple[Array, Array]:
    """CPU implementation of `select_top_k`. Ties are ordered by flat index."""
    scores = np.full((len(cumulative_scores), k), -np.inf, np.float32)
    flat_indices = np.zeros(scores.shape, np.int64)
    cumulative_scores = np.ascontiguousarray(cumulative_scores)
    _fill_top_k(view_as_array(log_probs.float()), cumulative_scores, scores, flat_indices)
    return scores, flat_indices


@compile_kernel
def _fill_top_k(
    log_probs: Array, cumulative_scores: Array, scores: Array, flat_indices: Array
) -> None:
    batch_size, beam_size, vocabulary_size = log_probs.shape
    for row in range(batch_size):
        top_scores, top_indices = scores[row], flat_indices[row]
        for beam in range(beam_size):
            beam_log_probs, beam_score = log_probs[row, beam], cumulative_scores[row, beam]
            for start in range(0, vocabulary_size, _BLOCK_SIZE):
                # Most blocks contain no candidate, which a few vector instructions can show.
                if start + _BLOCK_SIZE <= vocabulary_size:
                    threshold, has_candidate = top_scores[-1], False
                    for offset in range(_BLOCK_SIZE):
                        log_prob = beam_log_probs[np.uint64(start + offset)]
                        has_candidate |= beam_score + log_prob > threshold
                    if not has_candidate:
                        continue
                for token_id in range(start, min(start + _BLOCK_SIZE, vocabulary_size)):
                    score = beam_score + beam_log_probs[token_id]
                    if score > top_scores[-1]:
                        rank = len(top_scores) - 1
                        while rank > 0 and top_scores[rank - 1] < score:
                            top_scores[rank] = top_scores[rank - 1]
                            top_indices[rank] = top_indices[rank - 1]
                            rank -= 1
                        top_scores[rank] = score
                        top_indices[rank] = beam * vocabulary_size + token_id
