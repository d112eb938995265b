import pytest
import torch
from torch.testing import assert_close

from ldnmt_fairseq.ops.cpu.top_k import select_top_k_cpu
from ldnmt_fairseq.ops.top_k import select_top_k_reference


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize(("beam_size", "vocabulary_size"), [(1, 2), (4, 64), (5, 1001)])
def test_top_k_cpu_kernel_equals_reference(dtype, beam_size, vocabulary_size):
    torch.manual_seed(0)
    log_probs, cumulative_scores = (
        torch.randn(6, beam_size, vocabulary_size).to(dtype),
        torch.randn(6, beam_size),
    )
    cumulative_scores[0, 1:], log_probs[1, :, 1:], log_probs[2, -1, -1] = -torch.inf, -torch.inf, 9
    scores, flat_indices = select_top_k_cpu(log_probs, cumulative_scores.numpy(), 2 * beam_size)
    assert_close(
        scores,
        select_top_k_reference(log_probs, cumulative_scores.numpy(), 2 * beam_size)[0],
        atol=0,
        rtol=0,
    )
    totals = (log_probs + cumulative_scores[..., None]).flatten(1).numpy()
    for row, is_finite in enumerate(scores > -torch.inf):
        indices = flat_indices[row, is_finite]
        assert totals[row, indices].tolist() == scores[row, is_finite].tolist()
        assert len(set(indices)) == len(indices)
