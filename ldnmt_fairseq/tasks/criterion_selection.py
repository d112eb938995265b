"""Replacing fairseq's cross-entropy criterions by the fused one, where it is equivalent."""

from fairseq.criterions import FairseqCriterion
from fairseq.criterions.cross_entropy import CrossEntropyCriterion
from fairseq.criterions.label_smoothed_cross_entropy import LabelSmoothedCrossEntropyCriterion
from fairseq.models import BaseFairseqModel

from ldnmt_fairseq.criterions.fused_cross_entropy import FusedCrossEntropy
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.models.compatibility import is_plugin_model


def select_criterion(
    criterion: FairseqCriterion, model: BaseFairseqModel | None
) -> FairseqCriterion:
    """Return the criterion that trains `model` with the loss that `criterion` describes.

    Raises:
        InputError: `model` has the second loss term of `--beta`, which `criterion` would omit.
    """
    if (
        is_plugin_model(model)
        and type(criterion) is LabelSmoothedCrossEntropyCriterion
        and not (criterion.report_accuracy or criterion.ignore_prefix_size)
    ):
        return FusedCrossEntropy(criterion.task, criterion.sentence_avg, criterion.eps)
    if (beta := getattr(model, "beta", 0)) <= 0:
        return criterion
    if type(criterion) is CrossEntropyCriterion:
        return FusedCrossEntropy(criterion.task, criterion.sentence_avg, 0.0)
    raise InputError(f"this criterion cannot compute the loss term of --beta {beta}; set --beta 0")
