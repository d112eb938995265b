"""Validation of the language codes that users give."""

import pytest

from ldnmt_fairseq import InputError
from ldnmt_fairseq.text.language_tags import validate_language_code
from ldnmt_fairseq.text.languages import get_language


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        *[(code, "zh") for code in ("cn", "CN", "cn_simplified", "chinese", "chi", "ch", "中文")],
        *[(code, "vi") for code in ("vn", "vi\N{COMBINING GRAVE ACCENT}etnamese", "Vietnamese")],
        ("jp", "ja"),
        ("kr", "ko"),
        ("kh", "km"),
        ("la", "lo"),
        ("cz", "cs"),
        ("thai", "th"),
        ("français", "fr"),
        ("english", "en"),
    ],
)
def test_validate_language_code_suggests_correction(code, expected):
    with pytest.raises(InputError, match=f"use '{expected}' for"):
        validate_language_code(code)


@pytest.mark.parametrize(("code", "alternative"), [("la", "lat"), ("kr", "kau"), ("tw", "twi")])
def test_ambiguous_code_has_an_accepted_alternative(code, alternative):
    with pytest.raises(InputError, match=f"ambiguous.*'{alternative}'"):
        validate_language_code(code)
    validate_language_code(alternative)


@pytest.mark.parametrize(
    "code", "zh zh_TW vie lao en de id uk se ko yue pt-BR xx yy aa bb src tgt source l1".split()
)
def test_validate_language_code_accepts_standard_and_private_codes(code):
    validate_language_code(code)


def test_stored_country_code_keeps_generic_segmentation():
    assert [word.text for word in get_language("cn").segment("我买水果 了")] == ["我买水果", "了"]
