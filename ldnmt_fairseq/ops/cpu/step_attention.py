"""Attention for one decoding step, which reads the key/value cache in place.

A step has only a few queries per sentence. torch spends several times as long on dispatching such
small products as on computing them, and must copy the cache entries of each hypothesis.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
import torch
from torch import Tensor

from ldnmt_fairseq.ops.cpu.numerics import approximate_exp, to_float32, view_as_array
from ldnmt_fairseq.utils.array_types import Array
from ldnmt_fairseq.utils.jit import compile_kernel

_VECTOR_SIZE = 64


def compute_step_attention_cpu(
    queries: Tensor, cache_entries: Tensor, cache_indices: Tensor | None, bias: Tensor | None
) -> Tensor:
    """CPU implementation of `compute_step_attention`, for `cache_entries` in bf16 or fp32."""
    indices = np.arange(cache_entries.size(1)) if cache_indices is None else cache_indices.numpy()
    batch_size, beam_size, head_count, head_dim = queries.shape
    key_length = indices.shape[-1]
    biases = np.empty((batch_size, beam_size, key_length, head_count), np.float32)
    biases.transpose(0, 3, 1, 2)[:] = np.float32(0) if bias is None else view_as_array(bias.float())
    context = np.zeros((batch_size * beam_size, head_count, head_dim), np.float32)
    _compile_kernel(head_count, head_dim)(
        np.ascontiguousarray(view_as_array(queries.float())).reshape(context.shape),
        view_as_array(cache_entries),
        np.ascontiguousarray(indices).view(np.uint64).reshape(-1, key_length),
        biases.reshape(len(context), -1),
        context,
    )
    return torch.from_numpy(context).to(queries.dtype)


@cache
def _compile_kernel(head_count: int, head_dim: int) -> Callable[..., None]:
    """With both sizes as compile-time constants, the inner loops are a few vector instructions."""
    scale = np.float32(head_dim**-0.5)

    @compile_kernel
    def accumulate_context(
        queries: Array, cache_entries: Array, cache_indices: Array, biases: Array, context: Array
    ) -> None:
        key_length = cache_indices.shape[1]
        # Rounded up, so that no exponential is computed in the scalar remainder of a loop.
        weights = np.zeros(-(-head_count * key_length // _VECTOR_SIZE) * _VECTOR_SIZE, np.float32)
        max_scores, sums = np.empty(head_count, np.float32), np.empty(head_count, np.float32)
        for row in range(len(queries)):
            # The entries are per sentence or shared, and the indices are per row or shared.
            entries = cache_entries[row * len(cache_entries) // len(queries)]
            entry_indices = cache_indices[row % len(cache_indices)]
            max_scores[:], sums[:] = -np.inf, 0
            # Loading an entry takes longer than using it, so all heads use it together.
            for position, entry in enumerate(entry_indices):
                for head in range(head_count):
                    dot = np.float32(0)
                    for i in range(head_dim):
                        dot += queries[row, head, i] * to_float32(entries[entry, 0, head, i])
                    score = scale * dot + biases[row, position * head_count + head]
                    weights[position * head_count + head] = score
                    max_scores[head] = max(max_scores[head], score)
            for position in range(key_length):
                for head in range(head_count):
                    weights[position * head_count + head] -= max_scores[head]
            for i in range(len(weights)):
                weights[i] = approximate_exp(weights[i])
            for position in range(key_length):
                for head in range(head_count):
                    sums[head] += weights[position * head_count + head]
            for position in range(key_length):
                for head in range(head_count):
                    weights[position * head_count + head] /= sums[head]
            for position, entry in enumerate(entry_indices):
                for head in range(head_count):
                    weight = weights[position * head_count + head]
                    for i in range(head_dim):
                        context[row, head, i] += weight * to_float32(entries[entry, 1, head, i])

    return accumulate_context
