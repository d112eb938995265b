from itertools import compress

from hypothesis import given
from hypothesis import strategies as st

from ldnmt_fairseq.data.directory import DatasetDirectory
from ldnmt_fairseq.text.subword_tokenizer import join_subwords
from tests.helpers.paths import FORMAT1_DIRECTORY


@given(st.lists(st.text("aÉ中ນ,7<▁Ω", min_size=1, max_size=6), max_size=5))
def test_tokenize_source_assigns_word_factor_to_all_its_subwords(words):
    text_processor, tags = (
        DatasetDirectory(FORMAT1_DIRECTORY / "term-model").text_processor,
        list(map(str, range(len(words)))),
    )
    subwords, factors = text_processor.tokenize_source(
        text_processor.annotate_line(" ".join(words), {"word_index": tags}), ["word_index"]
    )
    for word, tag in zip(words, tags, strict=True):
        assert (
            join_subwords(
                compress(subwords, (subword_tag == tag for subword_tag in factors["word_index"]))
            )
            == word
        )
