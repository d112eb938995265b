import pytest
from torch.testing import assert_close

from tests.helpers import models
from tests.helpers.tensors import (
    TOLERANCES,
    compute_gradients,
    compute_reference_loss,
    parametrize_layouts,
)


@parametrize_layouts
@pytest.mark.parametrize(
    ("smoothing", "arch"),
    [(0, "tagged"), *((0.1, arch) for arch in ("tagged", "lexical", "template", "prototype"))],
)
def test_fused_loss_and_gradients_equal_reference(sentence_count, smoothing, arch):
    model = models.build_model(factor_count=2, copying=True, arch=arch)
    dataset = models.build_dataset(
        sentence_count, factor_count=2, auxiliary=models.needs_auxiliary(arch)
    )
    batch = dataset.collater(list(range(sentence_count)))
    fused = model(**batch["net_input"], target=batch["target"], label_smoothing=smoothing)[:2]
    # One sentence at a time, so that the oracle has no padding and no packing.
    sentence_losses = [
        compute_reference_loss(model, dataset.collater([index]), smoothing)
        for index in range(sentence_count)
    ]
    expected = tuple(map(sum, zip(*sentence_losses, strict=True)))
    assert_close(fused, expected, **TOLERANCES)
    assert_close(
        compute_gradients(model, fused[0] / 7),
        compute_gradients(model, expected[0] / 7),
        **TOLERANCES,
    )
