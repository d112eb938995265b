import pytest
from fairseq.models import ARCH_CONFIG_REGISTRY
from omegaconf import OmegaConf

from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.pipeline.training_flags import parse_training_flags


@pytest.mark.parametrize("name", ["tagged", "template", "prototype", "similarity"])
def test_paper_architecture_sets_defaults_that_flags_override(name):
    args = parse_training_flags(["data", f"--arch={name}_transformer_paper", "--decoder-layers=3"])
    assert args.arch == f"{name}_transformer"
    assert (args.encoder_layers, args.decoder_layers) == (2, 3)
    assert (args.encoder_embed_dim, args.encoder_ffn_embed_dim) == (256, 512)
    assert (args.dropout, args.post_norm) == (0.1, True)


def test_paper_architecture_is_rejected_in_hydra_config():
    with pytest.raises(InputError, match="use preset=paper"):
        ARCH_CONFIG_REGISTRY["tagged_transformer_paper"](OmegaConf.create({"dropout": 0.2}))
