"""Scaled dot-product attention, for whole sequences and for one decoding step."""

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

from ldnmt_fairseq.ops import capabilities
from ldnmt_fairseq.ops.dropout import apply_dropout

# Excludes cuDNN, torch's first choice on newer GPUs, which compiles a kernel for every shape.
_SDPA_BACKENDS = [SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def compute_attention(
    queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor, dropout_probability: float
) -> Tensor:
    """Attend from every query to every key of its sentence.

    Args:
        queries: Shape `[batch, heads, query_length, head_dim]`.
        keys: Shape `[batch, heads, key_length, head_dim]`.
        values: The shape of `keys`.
        bias: Added to the scores. Broadcasts to `[batch, heads, query_length, key_length]`.
        dropout_probability: Applied to the attention weights.

    Returns:
        The shape of `queries`, in the type of `keys`.
    """
    if capabilities.uses_cpu_kernels(queries):
        # At sentence lengths this is several times as fast as torch's fused CPU kernel.
        weights = compute_attention_weights(queries, keys, bias)
        return apply_dropout(weights, dropout_probability) @ values
    return _compute_attention_reference(queries, keys, values, bias, dropout_probability)


def compute_attention_weights(queries: Tensor, keys: Tensor, bias: Tensor) -> Tensor:
    """Return the `[batch, heads, query_length, key_length]` weights of `compute_attention`."""
    scores = queries.to(keys.dtype) @ keys.mT
    scores = torch.add(bias, scores, alpha=keys.size(-1) ** -0.5)
    # Over such short rows, the fp32 softmax is faster even with its two conversions.
    return scores.softmax(-1, dtype=torch.float32).to(keys.dtype)


def compute_step_attention(
    queries: Tensor, cache_entries: Tensor, cache_indices: Tensor | None, bias: Tensor | None
) -> Tensor:
    """Attend from one query per hypothesis to cached keys and values.

    Args:
        queries: Shape `[batch, beams, heads, head_dim]`.
        cache_entries: Contiguous keys and values, shape `[batch, entries, 2, heads, head_dim]`.
            With `cache_indices` the first dimension is 1, and all sentences share the entries.
        cache_indices: The entries that each query attends to, shape `[batch, beams, key_length]`.
            None selects all entries of the query's sentence.
        bias: Added to the scores. Broadcasts to `[batch, heads, beams, key_length]`.

    Returns:
        Shape `[batch * beams, heads, head_dim]`.
    """
    if capabilities.uses_cpu_kernels(queries):
        from ldnmt_fairseq.ops.cpu.step_attention import compute_step_attention_cpu

        return compute_step_attention_cpu(queries, cache_entries, cache_indices, bias)
    return compute_step_attention_reference(queries, cache_entries, cache_indices, bias)


def compute_step_attention_reference(
    queries: Tensor, cache_entries: Tensor, cache_indices: Tensor | None, bias: Tensor | None
) -> Tensor:
    """Portable `compute_step_attention`, which copies the entries of each hypothesis."""
    if cache_indices is not None:
        queries = queries.flatten(0, 1)[:, None]
        cache_entries = cache_entries[0, cache_indices.flatten(0, 1)]
    keys, values = cache_entries.permute(2, 0, 3, 1, 4)
    bias = None if bias is None else bias.to(keys.dtype)
    context = _compute_attention_reference(queries.transpose(1, 2), keys, values, bias, 0.0)
    return context.transpose(1, 2).flatten(0, 1).to(queries.dtype)


def _compute_attention_reference(
    queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None, dropout_probability: float
) -> Tensor:
    queries = queries.to(keys.dtype)
    with sdpa_kernel(_SDPA_BACKENDS):
        return F.scaled_dot_product_attention(queries, keys, values, bias, dropout_probability)
