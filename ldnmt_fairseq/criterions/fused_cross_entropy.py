"""fairseq's label-smoothed cross-entropy, computed by the model together with its projection."""

from collections.abc import Mapping, Sequence
from typing import Any

from fairseq.criterions.label_smoothed_cross_entropy import LabelSmoothedCrossEntropyCriterion
from fairseq.logging import metrics
from torch import Tensor, nn

from ldnmt_fairseq.data.batching import Sample


class FusedCrossEntropy(LabelSmoothedCrossEntropyCriterion):
    """The task substitutes this for fairseq's two cross-entropy criteria, with equal results.

    Checkpoints store this class name, and fairseq requires it to match on resuming.
    """

    def forward(
        self, model: nn.Module, sample: Sample, reduce: bool = True
    ) -> tuple[Tensor, int, dict[str, Any]]:
        # The loss is computed in `forward`, which DistributedDataParallel must intercept.
        loss, nll_loss, gate_sum = model(
            **sample["net_input"], target=sample["target"], label_smoothing=self.eps
        )
        sample_size = sample["nsentences"] if self.sentence_avg else sample["ntokens"]
        logging_output = {
            "loss": loss.detach(),
            "nll_loss": nll_loss,
            "ntokens": sample["ntokens"],
            "nsentences": sample["nsentences"],
            "sample_size": sample_size,
        }
        if gate_sum is not None:
            logging_output["gate"] = gate_sum
        return loss, sample_size, logging_output

    @classmethod
    def reduce_metrics(cls, logging_outputs: Sequence[Mapping[str, Any]]) -> None:
        # fairseq's meters would otherwise accumulate on the GPU, with one kernel per value.
        logging_outputs = [
            {
                key: value.item() if isinstance(value, Tensor) else value
                for key, value in output.items()
            }
            for output in logging_outputs
        ]
        super().reduce_metrics(logging_outputs)
        if any("gate" in output for output in logging_outputs):
            gate_sum = sum(output.get("gate", 0) for output in logging_outputs)
            token_count = sum(output.get("ntokens", 0) for output in logging_outputs)
            metrics.log_scalar("gate", gate_sum / token_count, token_count, round=3)
