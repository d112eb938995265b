import pytest
from hypothesis import given
from hypothesis import strategies as st

from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.text.subword_tokenizer import SubwordTokenizer, join_subwords
from ldnmt_fairseq.utils.text_io import read_lines
from tests.helpers.strategies import LANGUAGE_CODES, UNICODE_TEXTS


@pytest.fixture(scope="module", params=["bpe", "whole words"])
def tokenizer(request):
    corpus = get_language("en").segment("The quick <unk> fox ▁jumps over the BBC's iPhone </s>")
    return (
        SubwordTokenizer.fit(corpus * 3, 300) if request.param == "bpe" else SubwordTokenizer(None)
    )


@given(text=UNICODE_TEXTS, language_code=st.sampled_from(LANGUAGE_CODES))
def test_tokenize_word_round_trips_any_text(tokenizer, text, language_code):
    language = get_language(language_code)
    normalized = language.normalize(text)
    subwords = tokenizer.tokenize_words(language.segment(normalized))
    assert join_subwords(subwords) == normalized
    assert " ".join(subwords).split() == subwords
    assert not {"<unk>", "</s>", "<s>", "<pad>"} & set(subwords)
    assert tokenizer.model is None or set(subwords) <= set(tokenizer.get_required_symbols())


def test_tokenize_word_encodes_capital_as_case_marker(tokenizer):
    upper, lower = get_language("en").segment("Quick quick")
    assert tokenizer.tokenize_word(upper) == ("<cap>", *tokenizer.tokenize_word(lower))


def test_tokenize_word_preserves_space_unseen_in_training():
    chinese = get_language("zh")
    model = SubwordTokenizer.fit(chinese.segment("我们学习机器翻译"), 300)
    assert join_subwords(model.tokenize_words(chinese.segment("我 们"))) == "我 们"


def test_join_subwords_returns_one_valid_line_for_malformed_input():
    assert join_subwords(["▁a", "<0xE4>", "<0x0A>", "<cap>", "<cap>", "▁b", "<cap>"]) == "a B"


@pytest.mark.parametrize(
    "filename", ["alt/dev.zh", "alt/dev.vi", "th-lo/dev.th", "th-lo/dev.lo", "fr-vi/dev.fr"]
)
def test_tokenize_word_round_trips_real_corpus(real_data, filename):
    language = get_language(filename[-2:])
    normalized = [language.normalize(line) for line in read_lines(real_data / filename)]
    segmented = [language.segment(line) for line in normalized]
    model = SubwordTokenizer.fit((word for line in segmented[:200] for word in line), 1000)
    assert [join_subwords(model.tokenize_words(line)) for line in segmented] == normalized
