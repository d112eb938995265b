import pytest
import torch
from torch.testing import assert_close

from ldnmt_fairseq.ops.capabilities import AVX2_BACKEND, VNNI_BACKEND, detect_int8_backend
from ldnmt_fairseq.ops.cpu.int8_linear import Int8Linear

parametrize_backends = pytest.mark.parametrize(
    "backend", [VNNI_BACKEND, *[AVX2_BACKEND] * bool(detect_int8_backend())]
)


@parametrize_backends
@pytest.mark.parametrize("row_count", [8, 32])
def test_int8_linear_does_not_overflow_on_extreme_values(backend, row_count):
    signs = torch.tensor([[1.0], [-1.0]]).repeat(row_count, 1024)
    assert_close(Int8Linear(signs, None, backend)(signs), signs @ signs.T)


@parametrize_backends
def test_int8_linear_approximates_fp32_independently_per_row(backend):
    torch.manual_seed(0)
    # A single row uses the Numba kernel, and five rows use oneDNN.
    weight, bias = torch.randn(3701, 70), torch.randn(3701)
    inputs = torch.randn(5, 70) * torch.tensor([0, 1e-3, 1, 1e3, -1])[:, None]
    layer = Int8Linear(weight, bias, backend)
    actual, expected = layer(inputs), torch.nn.functional.linear(inputs, weight, bias)
    errors = (actual - expected).norm(dim=1) / expected.norm(dim=1)
    assert (errors < 1.9 / backend.max_weight).all()
    assert torch.equal(actual, torch.cat([layer(row[None, None])[0] for row in inputs]))
