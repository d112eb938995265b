import pytest
import torch

from ldnmt_fairseq.modules.dropout import Dropout


@pytest.mark.parametrize("probability", [0.1, 0.3])
def test_dropout_matches_rate_and_preserves_mean(probability):
    torch.manual_seed(0)
    dropout, ones = Dropout(probability), torch.ones(1001, 203)
    for dropped in (dropout(ones), dropout(ones, ones) - 1):
        assert (dropped == 0).float().mean() == pytest.approx(probability, abs=0.005)
        assert dropped.mean() == pytest.approx(1, abs=0.005)
    assert not torch.equal(dropout(ones), dropout(ones))
    assert torch.equal(dropout.eval()(ones), ones)
