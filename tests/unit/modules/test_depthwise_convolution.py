import torch
from torch.testing import assert_close

from ldnmt_fairseq.modules.depthwise_convolution import DepthwiseConvolution
from ldnmt_fairseq.modules.parameters import SCORE_PARAMETER_SCALE


def test_depthwise_convolution_equals_conv1d_per_sentence():
    sentences, convolution = (
        [torch.randn(length, 6) for length in (4, 1, 3)],
        DepthwiseConvolution(2, 6),
    )
    left, right = SCORE_PARAMETER_SCALE * convolution.shares[1]
    kernel = torch.stack([left, torch.ones(6), right], 1)[:, None]
    expected = [torch.conv1d(sentence.T, kernel, padding=1, groups=6).T for sentence in sentences]
    has_predecessor = torch.cat([torch.arange(len(sentence)) > 0 for sentence in sentences])[
        :, None
    ]
    assert_close(convolution(torch.cat(sentences), has_predecessor, 1), torch.cat(expected))
