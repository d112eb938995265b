"""The output projection, label-smoothed cross-entropy and their gradients, fused into one pass."""

from typing import Any

import torch
from torch import Tensor

from ldnmt_fairseq.ops import capabilities

# This many rows of logits stay in the CPU's cache from one operation to the next.
_CPU_CHUNK_SIZE = 512


def compute_linear_cross_entropy(
    features: Tensor, weight: Tensor, target_ids: Tensor, label_smoothing: float, ignore_index: int
) -> tuple[Tensor, Tensor]:
    """Compute fairseq's `label_smoothed_nll_loss` for the logits `features @ weight.T`.

    Args:
        features: Shape `[rows, model_dim]`.
        weight: The output projection, shape `[vocabulary, model_dim]`.
        target_ids: Shape `[rows]`.
        label_smoothing: The probability mass that is distributed over the other tokens.
        ignore_index: Rows with this target id are ignored.

    Returns:
        The loss and the negative log-likelihood, summed over rows. Only the loss has a gradient.
    """
    chunk_size = _CPU_CHUNK_SIZE if capabilities.uses_cpu_kernels(features) else len(features)
    # Zeroed padding rows add nothing to the gradient of `weight`, and propagate no gradient.
    token_mask = target_ids != ignore_index
    features = features * token_mask[:, None]
    return _LinearCrossEntropy.apply(
        features,
        weight,
        target_ids,
        token_mask,
        label_smoothing,
        chunk_size,
        torch.is_grad_enabled(),
    )


class _LinearCrossEntropy(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        features: Tensor,
        weight: Tensor,
        target_ids: Tensor,
        token_mask: Tensor,
        label_smoothing: float,
        chunk_size: int,
        needs_grad: bool,
    ) -> tuple[Tensor, Tensor]:
        vocabulary_size = len(weight)
        uniform_weight = label_smoothing / (vocabulary_size - 1)
        target_weight = 1 - label_smoothing - uniform_weight
        projection = weight.to(features.dtype)
        # bf16 has the range of fp32, so small probabilities do not underflow as they do in fp16.
        dtype = torch.bfloat16 if features.dtype == torch.bfloat16 else torch.float32
        feature_grads, weight_grad = [], torch.zeros_like(weight, dtype=torch.float32)
        target_logits, target_probs = [], []
        chunks = zip(features.split(chunk_size), target_ids.split(chunk_size), strict=True)
        for chunk_features, chunk_target_ids in chunks:
            row_indices = torch.arange(len(chunk_features), device=features.device)
            logits = chunk_features @ projection.T
            probs = logits.softmax(1, dtype=dtype)
            target_logits.append(logits[row_indices, chunk_target_ids])
            target_probs.append(probs[row_indices, chunk_target_ids])
            if needs_grad:
                # Indexing, because scatter_ in bf16 copies the whole tensor twice.
                probs.sub_(uniform_weight)[row_indices, chunk_target_ids] -= target_weight
                logit_grad = probs.to(logits.dtype)
                feature_grads.append(logit_grad @ projection)
                weight_grad += logit_grad.T @ chunk_features
        if needs_grad:
            ctx.save_for_backward(torch.cat(feature_grads), weight_grad)

        # The sum of all logits factorizes, so the loss needs no further pass over them.
        token_nlls = -torch.cat(target_probs).float().clamp(min=torch.finfo(dtype).tiny).log()
        log_normalizers = token_nlls + torch.cat(target_logits)
        logit_sum = (
            features.sum(0, dtype=torch.float32) * weight.sum(0, dtype=torch.float32)
        ).sum()
        nll_loss = (token_nlls * token_mask).sum()
        uniform_loss = vocabulary_size * (log_normalizers * token_mask).sum() - logit_sum
        ctx.mark_non_differentiable(nll_loss)
        return target_weight * nll_loss + uniform_weight * uniform_loss, nll_loss

    @staticmethod
    def backward(ctx: Any, loss_grad: Tensor, _: Tensor) -> tuple[Tensor | None, ...]:
        feature_grad, weight_grad = ctx.saved_tensors
        return feature_grad * loss_grad, weight_grad * loss_grad, None, None, None, None, None
