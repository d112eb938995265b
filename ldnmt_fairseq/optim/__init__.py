"""The optimizers and the learning-rate scheduler that fairseq registers."""

from ldnmt_fairseq.optim.fused_adam import FusedAdam
from ldnmt_fairseq.optim.muon import Muon
from ldnmt_fairseq.optim.timed_decay import TimedDecay

__all__ = ["FusedAdam", "Muon", "TimedDecay"]
