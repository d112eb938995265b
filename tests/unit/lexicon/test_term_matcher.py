import pytest
from hypothesis import given
from hypothesis import strategies as st

from ldnmt_fairseq.lexicon.term_matcher import TermMatcher
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.text.languages.base import join_words
from ldnmt_fairseq.text.spans import fold_case, split_words_at_offsets


@pytest.mark.parametrize(
    ("language_code", "sentence", "terms", "expected"),
    [
        ("zh", "中国政府帮助发展中国家和人民", ["中国", "人"], ["中国"]),
        ("zh", "他在北京大学学习", ["北京", "北京大学"], ["北京大学"]),
        ("zh", "他用iPhone15拍照", ["phone", "拍照"], ["拍照"]),
        ("vi", "Học sinh học sinh học", ["học sinh", "sin"], ["học sinh"] * 2),
        ("fr", "L'eau du château", ["eau", "chat"], ["eau"]),
        ("th", "น้ำท่วม", ["น", "ท่วม"], ["ท่วม"]),
    ],
)
def test_find_terms_prefers_longest_term_and_respects_word_boundaries(
    language_code, sentence, terms, expected
):
    language = get_language(language_code)
    matches = TermMatcher(terms, language, inside_words=True).find_terms(language.segment(sentence))
    assert [term for _, term in matches] == expected


@pytest.mark.parametrize(
    ("line", "terms", "expected"),
    [
        ("ไปโรงเรียน", ["ไป", "โรง", "โรงเรียน"], ["ไป", "โรงเรียน"]),
        ("เมือง", ["มือง", "เม"], []),
        ("กำลัง", ["ำลัง", "กำลั"], []),
        ("จันทร์", ["จันท"], []),
    ],
)
def test_find_terms_does_not_split_thai_grapheme_cluster(line, terms, expected):
    thai = get_language("th")
    matches = TermMatcher(terms, thai, inside_words=True).find_terms(thai.segment(line))
    assert [term for _, term in matches] == expected


@given(
    st.sampled_from(["zh", "vi", "fr"]),
    st.text("学生中国 İabọ.", max_size=30),
    st.lists(st.text("学生中国 abọ", min_size=1, max_size=4).map(str.strip).filter(bool)),
)
def test_find_terms_returns_disjoint_spans_that_preserve_text(language_code, text, terms):
    language = get_language(language_code)
    words = language.segment(text := language.normalize(text))
    matches = TermMatcher(terms, language, inside_words=True).find_terms(words)
    boundaries = [boundary for span, _ in matches for boundary in span]
    assert boundaries == sorted(boundaries)
    assert all(fold_case(text[slice(*span)]) == term for span, term in matches)
    split_words = list(split_words_at_offsets(words, boundaries))
    assert join_words(word for word, _ in split_words) == text
    assert all(text[slice(*span)] == word.text for word, span in split_words)
