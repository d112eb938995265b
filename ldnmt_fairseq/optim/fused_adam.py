"""`--optimizer fused_adam`: fairseq's Adam, with decoupled weight decay, as one torch kernel."""

from ast import literal_eval
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import torch
from fairseq.dataclass import FairseqDataclass
from fairseq.optim import FairseqOptimizer, register_optimizer
from omegaconf import II

from ldnmt_fairseq.utils.config_fields import declare_option


@dataclass
class FusedAdamConfig(FairseqDataclass):
    adam_betas: str = declare_option("(0.9, 0.98)", "decay rates of Adam's two moments")
    adam_eps: float = declare_option(1e-8, "added to Adam's denominator")
    weight_decay: float = declare_option(0.0, "decoupled weight decay")
    lr: list[float] = II("optimization.lr")


@register_optimizer("fused_adam", dataclass=FusedAdamConfig)
class FusedAdam(FairseqOptimizer):
    """Checkpoints store this class name, and fairseq requires it to match on resuming."""

    supports_flat_params = True  # --fp16 passes all parameters as one tensor
    _optimizer_class = torch.optim.AdamW

    def __init__(self, cfg: FusedAdamConfig, params: Iterable[torch.Tensor]) -> None:
        super().__init__(cfg)
        self._optimizer = self._optimizer_class(
            params,
            lr=cfg.lr[0],
            betas=tuple(literal_eval(cfg.adam_betas)),
            eps=cfg.adam_eps,
            weight_decay=cfg.weight_decay,
            fused=True,
        )

    def clip_grad_norm(self, max_norm: float, aggregate_norm_fn: Any = None) -> torch.Tensor:
        """Clip with fused kernels. Without apex, fairseq launches one kernel per parameter."""
        parameters = [parameter for parameter in self.params if parameter.grad is not None]
        norm = torch.nn.utils.get_total_norm([parameter.grad for parameter in parameters])
        norm = aggregate_norm_fn(norm) if aggregate_norm_fn else norm
        if max_norm > 0:
            torch.nn.utils.clip_grads_with_norm_(parameters, max_norm, norm)
        return norm
