"""`--lr-scheduler timed_decay`: a linear decay that also ends with `--stop-time-hours`."""

import math
import time
from dataclasses import dataclass
from typing import Any

import torch.distributed
from fairseq.logging import metrics
from fairseq.optim import FairseqOptimizer
from fairseq.optim.lr_scheduler import register_lr_scheduler
from fairseq.optim.lr_scheduler.polynomial_decay_schedule import (
    PolynomialDecayLRSchedule,
    PolynomialDecayLRScheduleConfig,
)
from omegaconf import II

_MAX_WARMUP_TIME_FRACTION = 0.1
# In updates. All ranks must use the same elapsed time, and a broadcast synchronizes the GPU.
_CLOCK_SYNC_INTERVAL = 10


@dataclass
class TimedDecayConfig(PolynomialDecayLRScheduleConfig):
    stop_time_hours: float = II("optimization.stop_time_hours")


@register_lr_scheduler("timed_decay", dataclass=TimedDecayConfig)
class TimedDecay(PolynomialDecayLRSchedule):
    """Warmup and decay each follow the update count or the elapsed time, whichever is ahead."""

    def __init__(self, cfg: TimedDecayConfig, optimizer: FairseqOptimizer) -> None:
        super().__init__(cfg, optimizer)
        self._time_limit_seconds = 3600 * cfg.stop_time_hours or math.inf
        # fairseq's clock also counts the time that it has spent loading the training data.
        wall_meter = metrics.get_meter("default", "wall")
        self._startup_seconds = wall_meter.elapsed_time if wall_meter else 0.0
        self._elapsed_fraction, self._start_time = 0.0, time.monotonic()

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {
            "seconds": time.monotonic() - self._start_time,
            "startup_seconds": self._startup_seconds,
        }

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        super().load_state_dict(state_dict)
        elapsed_seconds = state_dict.get("seconds", 0.0)
        self._startup_seconds = state_dict.get("startup_seconds", 0.0)
        self._start_time = time.monotonic() - elapsed_seconds
        self._elapsed_fraction = self._compute_fraction(elapsed_seconds)

    def step_update(self, num_updates: int) -> float:
        clock_values = [self._compute_fraction(time.monotonic() - self._start_time)]
        if not torch.distributed.is_initialized():
            (self._elapsed_fraction,) = clock_values
        elif num_updates % _CLOCK_SYNC_INTERVAL == 0:
            torch.distributed.broadcast_object_list(clock_values)
            (self._elapsed_fraction,) = clock_values
        elapsed_fraction = self._elapsed_fraction
        learning_rate = super().step_update(num_updates)
        if num_updates < self.cfg.warmup_updates:
            warmup_factor = min(elapsed_fraction / _MAX_WARMUP_TIME_FRACTION, 1)
            learning_rate = max(learning_rate, self.lr * warmup_factor)
        # At a learning rate of 0, fairseq would stop at the end of the epoch without saving.
        decay_factor = max((1 - elapsed_fraction) / (1 - _MAX_WARMUP_TIME_FRACTION), 1e-3)
        self.optimizer.set_lr(min(learning_rate, self.lr * decay_factor))
        return self.optimizer.get_lr()

    def _compute_fraction(self, elapsed_seconds: float) -> float:
        """Return `elapsed_seconds` as a fraction of the time limit that remained after startup."""
        available_seconds = self._time_limit_seconds - self._startup_seconds
        return elapsed_seconds / available_seconds if available_seconds > 0 else 1.0
