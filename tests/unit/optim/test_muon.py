import pytest
import torch
from torch.testing import assert_close

from ldnmt_fairseq.optim.muon import orthogonalize_matrices


@pytest.mark.parametrize("shape", [(16, 48), (48, 16)])
def test_orthogonalize_keeps_singular_vectors_and_equalizes_values(shape):
    torch.manual_seed(0)
    matrices = torch.randn(2, *shape) * torch.linspace(0.3, 3, shape[1])
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    projected = left.mT @ orthogonalize_matrices(matrices) @ right.mT
    singular_values = projected.diagonal(dim1=1, dim2=2)
    assert_close(singular_values, torch.ones(2, 16), atol=0.4, rtol=0)
    assert_close(projected, singular_values.diag_embed(), atol=0.08, rtol=0)
