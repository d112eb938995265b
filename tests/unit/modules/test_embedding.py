import torch

from tests.helpers import models


def test_embedding_adds_zero_for_unknown_factor():
    tagged, baseline = models.build_model(factor_count=1), models.build_model()
    weights = {name: value for name, value in tagged.state_dict().items() if ".tags." not in name}
    baseline.load_state_dict(weights)
    source = models.build_batch(3, factor_count=1)["net_input"]["src_tokens"]
    assert not torch.equal(
        tagged.encoder(source).hidden_states, baseline.encoder(source[..., 0]).hidden_states
    )
    source[..., 1] = ~int(models.FACTOR_VOCABULARY.encode_tags(["never seen"])[0])
    assert torch.equal(
        tagged.encoder(source).hidden_states, baseline.encoder(source[..., 0]).hidden_states
    )
