import pytest
import torch
from torch.testing import assert_close

from ldnmt_fairseq.modules.attention_mask import convert_mask_to_bias
from ldnmt_fairseq.ops.attention import compute_step_attention_reference
from ldnmt_fairseq.ops.cpu.step_attention import compute_step_attention_cpu


@pytest.mark.parametrize(("dtype", "head_dim"), [(torch.float32, 7), (torch.bfloat16, 48)])
def test_attention_step_cpu_kernel_equals_reference(dtype, head_dim):
    torch.manual_seed(0)
    queries, encoder_cache = (
        torch.randn(3, 2, 4, head_dim),
        torch.randn(3, 30, 2, 4, head_dim).to(dtype),
    )
    decoder_cache, cache_indices = encoder_cache[:1], torch.randint(30, (3, 2, 5))
    padding_bias = convert_mask_to_bias(
        torch.arange(30) < torch.tensor([1, 9, 30])[:, None], torch.float32
    )
    for cache, indices, bias in (
        (decoder_cache, cache_indices, None),
        (decoder_cache, cache_indices, torch.randn(1, 4, 1, 5)),
        (encoder_cache, None, padding_bias[:, None, None]),
        (encoder_cache, None, padding_bias[:, None, None] + 5 * torch.randn(3, 4, 2, 30)),
    ):
        expected = compute_step_attention_reference(
            queries.to(dtype).float(), cache.float(), indices, bias
        )
        assert_close(
            compute_step_attention_cpu(queries.to(dtype), cache, indices, bias), expected.to(dtype)
        )
