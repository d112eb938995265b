import unicodedata

import pytest

from ldnmt_fairseq.text.languages import get_language

VIETNAMESE = get_language("vi")
WORDS = "nước Nội của giá quý hòa KHỎE thủy khuỷu ngoài người giường quốc thuở hoàn chuyện mùa tuần"


@pytest.mark.parametrize("word", WORDS.split())
def test_normalize_moves_the_tone_mark_from_any_vowel(word):
    decomposed = unicodedata.normalize("NFD", word)
    (tone_mark,) = set(decomposed) & set("\u0300\u0301\u0303\u0309\u0323")
    toneless = unicodedata.normalize("NFC", decomposed.replace(tone_mark, ""))
    for index, letter in enumerate(toneless, 1):
        if letter.lower() in "aăâeêioôơuưy":
            typed = toneless[:index] + tone_mark + toneless[index:]
            assert VIETNAMESE.normalize(f"({typed}),") == f"({word}),"


@pytest.mark.parametrize("text", ["María", "Zoé", "Raúl Díaz", "Léa", "São Tomé", "gì", "gìn"])
def test_normalize_keeps_foreign_accents_and_correct_syllables(text):
    assert VIETNAMESE.normalize(text) == text
