import unicodedata

import pytest

from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.text.truecasing import Truecaser

CORPUS = [
    "Tôi mua trà ở Hải Phòng.",
    "Họ nói tôi thuê phòng ở Huế, gần hải cảng và phòng trà của hải quân.",
    "Hòa bình đến với NATO và hòa giải.",
    "Oui, les conditions générales de vente de l'iPhone sont un danger.",
    "Il faut faire attention à la direction et à la protection de Kowalski.",
    "TRÀ TRÀ TRÀ TRÀ",
]


@pytest.fixture(scope="module")
def truecaser():
    return Truecaser.fit(CORPUS, get_language("vi").normalize)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("TÔI MUA TRÀ Ở HẢI PHÒNG.", "Tôi mua trà ở Hải Phòng."),
        ("Tôi Thuê Phòng Ở Huế. Họ Mua Trà.", "Tôi thuê phòng ở Huế. Họ mua trà."),
        ("NATO HOÀ GIẢI", "NATO hoà giải"),
        ("ATTENTION DANGER", "Attention danger"),
        ("OUI", "Oui"),
        ("Conditions Générales de Vente", "Conditions générales de vente"),
        ("VENTE DE L'IPHONE", "Vente de l'iPhone"),
        ("Il faut faire ATTENTION à la NASA.", "Il faut faire attention à la NASA."),
        ("LA SECTION DE NOWALSKI À IBM, MP3", "La section de Nowalski à IBM, MP3"),
    ],
)
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_truecase_restores_usual_case(truecaser, text, expected, form):
    if form == "NFD":
        text, expected = (unicodedata.normalize(form, side) for side in (text, expected))
    assert truecaser.truecase(text) == expected


@pytest.mark.parametrize(
    "text", [*CORPUS[:-1], "Tôi ở Hòa Bình", "Il lit la Direction.", "UNESCO", "ATTENTION说", "İ ẞ"]
)
def test_truecase_keeps_normal_text(truecaser, text):
    assert truecaser.truecase(text) == text
