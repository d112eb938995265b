"""Normalization, word segmentation and part-of-speech tagging."""

import time
import unicodedata

import pytest
from hypothesis import given

from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.text.languages.base import join_words
from tests.helpers.strategies import LANGUAGE_CODES, UNICODE_TEXTS


def segment_text(language_code, text):
    language = get_language(language_code)
    return [word.text for word in language.segment(language.normalize(text))]


@pytest.mark.parametrize(
    ("language_code", "raw", "expected"),
    [
        ("vi", unicodedata.normalize("NFD", "Học sinh yếu"), "Học sinh yếu"),
        ("vi", "hoà bình, sức khoẻ, THUỶ", "hòa bình, sức khỏe, THỦY"),
        ("vi", "quý hoàn hoài Huỳnh quà", "quý hoàn hoài Huỳnh quà"),
        ("vi", "qúy hòan Ðà", "quý hoàn Đà"),
        ("vi", " học\u200b  sinh\xa0", "học sinh"),
        ("zh", "我們學習機器翻譯，好！", "我们学习机器翻译,好!"),
        ("th", "น้ำ", "น้ำ"),
        ("th", unicodedata.normalize("NFKC", "น้ำ"), "น้ำ"),
        ("th", "น\u0e4d\u0e49\u0e32 น\u0e33\u0e49", "น้ำ น้ำ"),
        ("th", "\u0e01\u0e48\u0e35", "กี่"),
        ("th", "\u0e40\u0e40มว\u200bดำ", "แมวดำ"),
        ("lo", "ນ້ຳ ໝາ", "ນ້ຳ ໝາ"),
        ("lo", unicodedata.normalize("NFKC", "ນ້ຳ ໝາ"), "ນ້ຳ ໝາ"),
        ("lo", "\u0e81\u0ec8\u0eb5\u200b", "ກີ່"),
        ("fr", "l’eau\u202f!", "l'eau !"),
        ("en", "un\rdeux\u2028trois\x85quatre", "un deux trois quatre"),
        ("fa", "می\u200cروم 👨‍👩‍👧", "می\u200cروم 👨‍👩‍👧"),
    ],
)
def test_normalize_maps_variants_to_canonical_form(language_code, raw, expected):
    assert get_language(language_code).normalize(raw) == expected


@pytest.mark.parametrize("language_code", LANGUAGE_CODES)
@given(text=UNICODE_TEXTS)
def test_normalize_is_idempotent_and_segmentation_is_reversible(language_code, text):
    language = get_language(language_code)
    normalized = language.normalize(text)
    assert language.normalize(normalized) == normalized
    segmented = language.segment(normalized)
    assert join_words(segmented) == normalized
    assert all(word.text and word.text == word.text.strip() for word in segmented)


@pytest.mark.parametrize("language_code", ["zh", "vi"])
@given(text=UNICODE_TEXTS)
def test_segment_tags_every_word(language_code, text):
    language = get_language(language_code)
    tagged = language.segment(language.normalize(text), pos=True)
    assert join_words(tagged) == language.normalize(text)
    assert all(word.pos for word in tagged)


def test_segment_finds_word_boundaries():
    sentence = "Học sinh mở tệp bao_cao ngày 2/9/2020."
    assert segment_text("vi", sentence) == [
        "Học sinh",
        "mở",
        "tệp",
        "bao_cao",
        "ngày",
        "2/9/2020",
        ".",
    ]
    assert segment_text("vi", "") == []
    assert segment_text("zh", "我用 Python 写") == ["我用", "Python", "写"]
    assert segment_text("fr", "Jusqu’à l’eau aujourd'hui") == [
        "Jusqu'",
        "à",
        "l'",
        "eau",
        "aujourd'hui",
    ]
    assert segment_text("th", "แมวกินปลา") == ["แมว", "กิน", "ปลา"]
    assert segment_text("lo", "ແມວກິນນ້ຳ")[0] == "ແມວ"


@pytest.mark.parametrize("language_code", LANGUAGE_CODES)
def test_segment_separates_names_and_numbers_from_punctuation(language_code):
    assert (
        segment_text(language_code, "(NASA) “Müller” (2020).")
        == "( NASA ) “ Müller ” ( 2020 ) .".split()
    )


def test_segment_assigns_expected_pos_tags():
    tagged = get_language("zh").segment("利润增长12.5%", pos=True)
    assert [(w.text, w.pos) for w in tagged] == [("利润", "n"), ("增长", "v"), ("12.5%", "m")]
    assert [w.pos for w in get_language("vi").segment("Học sinh đọc sách", pos=True)] == list("NVN")


@pytest.mark.parametrize(("language_code", "word"), [("lo", "ການເມືອງ"), ("th", "ด้านหน้า")])
def test_segment_is_fast_on_long_unspaced_text(language_code, word):
    segment_text(language_code, word)  # loads the dictionary
    start = time.process_time()
    assert "".join(segment_text(language_code, word * 200)) == word * 200
    assert time.process_time() - start < 1
