import pytest

from ldnmt_fairseq import InputError
from ldnmt_fairseq.text.factors import expand_tags_to_subwords


@pytest.mark.parametrize("tokens", ["les chant@@ euses", "▁les ▁chant euses"])
def test_expand_tags_to_subwords_repeats_word_tag(tokens):
    assert expand_tags_to_subwords("DET NOUN", tokens.split(), "line 1") == ["DET", "NOUN", "NOUN"]
    with pytest.raises(InputError, match="line 1: 2 words but 1 tags"):
        expand_tags_to_subwords("DET", tokens.split(), "line 1")
