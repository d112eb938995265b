import re

import pytest

from ldnmt_fairseq.errors import InputError
from tests.helpers import models


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"encoder_attention_heads": 5}, "divisible by --encoder-attention-heads (5)"),
        ({"decoder_embed_dim": 34}, "--decoder-embed-dim (34) must be even and divisible"),
        (
            {"factor_count": 8, "tag_mode": "concat"},
            "(4) times the factor count (8)",
        ),
        ({"copying": True, "decoder_embed_dim": 16}, "--decoder-embed-dim (16) must be at least"),
        ({"copying": True, "share_all_embeddings": True}, "requires a joined dictionary"),
        ({"decoder_embed_dim": 64, "share_all_embeddings": True}, "(64) to equal"),
        ({"arch": "similarity", "beta": 2.0}, "--beta must be from 0 to 1, got 2.0"),
    ],
)
def test_from_config_rejects_inconsistent_options(options, expected_message):
    with pytest.raises(InputError, match=re.escape(expected_message)):
        models.build_model(**options)
