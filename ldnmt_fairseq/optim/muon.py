"""`--optimizer muon`: orthogonalized momentum for the layers' matrices, and AdamW for the rest.

torch's Muon needs a second optimizer, processes one matrix at a time, and always computes in bf16.
"""

from collections import defaultdict
from typing import Any

import torch
from fairseq.optim import register_optimizer
from torch import Tensor

from ldnmt_fairseq.modules.parameters import MATRIX_PARAM_GROUP
from ldnmt_fairseq.ops.precision import select_compute_dtype
from ldnmt_fairseq.optim.fused_adam import FusedAdam, FusedAdamConfig

_MOMENTUM = 0.95
# The root mean square of an update, as a multiple of the learning rate.
_UPDATE_RMS = 0.3
# Each iteration of this polynomial (Jordan et al. 2024) more than triples small singular values.
_NEWTON_SCHULZ_COEFFICIENTS = 3.4445, -4.7750, 2.0315
_NEWTON_SCHULZ_ITERATION_COUNT = 4


class _MuonWithAdamW(torch.optim.AdamW):
    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        matrices_by_shape = defaultdict(list)
        for parameter in group["params"]:
            is_matrix = getattr(parameter, "param_group", None) == MATRIX_PARAM_GROUP
            if is_matrix and parameter.grad is not None:
                matrices_by_shape[parameter.shape].append(parameter)
        for shape, matrices in matrices_by_shape.items():
            updates = orthogonalize_matrices(torch.stack(self._consume_gradients(matrices)))
            step_size = group["lr"] * _UPDATE_RMS * max(shape) ** 0.5
            torch._foreach_mul_(matrices, 1 - group["lr"] * group["weight_decay"])
            torch._foreach_add_(matrices, updates.unbind(), alpha=-step_size)
        return super().step(closure)

    def _consume_gradients(self, matrices: list[Any]) -> list[Tensor]:
        """Return the Nesterov updates, and clear the gradients so that AdamW skips `matrices`."""
        gradients = [matrix.grad for matrix in matrices]
        for matrix in matrices:
            matrix.grad = None
            if not self.state[matrix]:
                self.state[matrix].update(step=torch.zeros(()), momentum=torch.zeros_like(matrix))
        momentum_buffers = [self.state[matrix]["momentum"] for matrix in matrices]
        torch._foreach_lerp_(momentum_buffers, gradients, 1 - _MOMENTUM)
        torch._foreach_lerp_(gradients, momentum_buffers, _MOMENTUM)
        return gradients


@register_optimizer("muon", dataclass=FusedAdamConfig)
class Muon(FusedAdam):
    """Checkpoints store this class name, and fairseq requires it to match on resuming."""

    supports_flat_params = False
    _optimizer_class = _MuonWithAdamW


def orthogonalize_matrices(matrices: Tensor) -> Tensor:
    """Bring the singular values of `[count, rows, columns]` near 1, by Newton-Schulz iteration."""
    a, b, c = _NEWTON_SCHULZ_COEFFICIENTS
    is_tall = matrices.size(1) > matrices.size(2)
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    x = x.to(select_compute_dtype(matrices, "auto"))
    x = x.mT.contiguous() if is_tall else x
    for _ in range(_NEWTON_SCHULZ_ITERATION_COUNT):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    # Without the parameters' strides, a GPU would launch one kernel per matrix for the update.
    return (x.mT if is_tall else x).contiguous().to(matrices.dtype)
