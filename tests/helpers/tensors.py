"""Comparison of model outputs and gradients."""

import pytest
import torch
from fairseq.criterions.label_smoothed_cross_entropy import label_smoothed_nll_loss

from ldnmt_fairseq.data.vocabulary import PAD
from tests.helpers import models

TOLERANCES = {"atol": 2e-5, "rtol": 1e-4}
# Small batches are padded. Large ones are packed, and their loss is computed in several chunks.
parametrize_layouts = pytest.mark.parametrize("sentence_count", [3, 50])
parametrize_architectures = pytest.mark.parametrize("arch", models.ARCHITECTURES)


def compute_gradients(model, loss):
    return torch.autograd.grad(loss, list(model.parameters()))


def compute_reference_loss(model, batch, smoothing):
    log_probs = model(**batch["net_input"])[0].float().log_softmax(-1).flatten(0, 1)
    return label_smoothed_nll_loss(log_probs, batch["target"].flatten(), smoothing, PAD)
