"""Accessors for private members of torch, fairseq and sacrebleu that have no public equivalent."""

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import torch
from fairseq import checkpoint_utils, utils
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from sacrebleu.metrics.base import Metric
from torch import Tensor

type TensorFunction = Callable[[Tensor], Tensor]

# The typical row count of a decoding step, for which oneDNN optimizes a packed weight's layout.
_TYPICAL_ROW_COUNT = 256


def cpu_supports_bf16() -> bool:
    """Return whether the processor has native bf16 matrix multiplication."""
    return torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()


def cpu_supports_avx2() -> bool:
    return torch.cpu._is_avx2_supported()


def cpu_supports_vnni() -> bool:
    return torch.cpu._is_vnni_supported()


def build_onednn_linear(weight: Tensor, bias: Tensor | None) -> TensorFunction:
    """Return `F.linear` with `weight` packed once, by the operators of torch's compiler."""
    packed_weight = torch.ops.mkldnn._reorder_linear_weight(weight, _TYPICAL_ROW_COUNT)
    linear = torch.ops.mkldnn._linear_pointwise.default
    return lambda x: linear(x, packed_weight, bias, "none", [], "")


def build_signed_int8_matmul(weight: Tensor) -> TensorFunction:
    """Return `x @ weight.T` in int32, for int8 `weight` and bytes `x` interpreted as int8."""
    transposed_weight = weight.T
    return lambda x: torch._int_mm(x.view(torch.int8), transposed_weight)


def build_unsigned_int8_matmul(weight: Tensor, zero_point: int) -> TensorFunction:
    """Return `(x - zero_point) @ weight.T` in fp32, for int8 `weight` and uint8 `x`."""
    packed_weight = torch.ops.onednn.qlinear_prepack(weight, [_TYPICAL_ROW_COUNT, weight.size(1)])
    unit_scales = torch.ones(len(weight)), torch.zeros(len(weight), dtype=torch.long)
    output_options = None, 1.0, 0, torch.float32, "none", (), ""
    linear = torch.ops.onednn.qlinear_pointwise.default
    return lambda x: linear(x, 1.0, zero_point, packed_weight, *unit_scales, *output_options)


def is_importing_user_dir() -> bool:
    """Return whether fairseq has begun to import a `--user-dir` in this process."""
    return bool(getattr(utils.import_user_module, "memo", None))


def get_run_option(task_config: object, key: str) -> Any:
    """Return an option outside the task's node, such as `lr_scheduler.warmup_updates`, or None.

    fairseq passes a task only its node of the configuration, and an interpolation would fail
    in every command that lacks the option.
    """
    if not isinstance(task_config, DictConfig):
        return None
    with suppress(OmegaConfBaseException):  # an interpolation that this command does not resolve
        return OmegaConf.select(task_config._get_root(), key)
    return None


def get_early_stopping_state() -> dict[str, float]:
    """Return a copy of the state behind `--patience`, which fairseq omits from checkpoints."""
    return dict(_get_early_stopping_attributes())


def restore_early_stopping_state(state: dict[str, float]) -> None:
    """Restore `state`, unless `--reset-optimizer` or `--reset-meters` discarded the best score."""
    if hasattr(checkpoint_utils.save_checkpoint, "best"):
        _get_early_stopping_attributes().update(state)


def _get_early_stopping_attributes() -> dict[str, Any]:
    """fairseq-train stores the state as attributes of its function `should_stop_early`."""
    for module_name in ("__main__", "fairseq_cli.train"):
        if function := getattr(sys.modules.get(module_name), "should_stop_early", None):
            return vars(function)
    return {}


def extract_corpus_statistics(
    metric: Metric, hypotheses: Sequence[str], references: Sequence[str]
) -> list[int]:
    """Return the sufficient statistics of `metric`, which can be summed over batches."""
    sentence_statistics = metric._extract_corpus_statistics(hypotheses, [references])
    return [sum(column) for column in zip(*sentence_statistics, strict=True)]


def compute_score_from_statistics(metric: Metric, statistics: list[int]) -> float:
    """Return the corpus score for summed results of `extract_corpus_statistics`."""
    return metric._compute_score_from_stats(statistics).score
