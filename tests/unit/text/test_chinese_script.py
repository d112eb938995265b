import pytest

from ldnmt_fairseq.text.languages import get_language

CHINESE = get_language("zh")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("看著", "看着"),
        ("我在等著你", "我在等着你"),
        ("他看著我們", "他看着我们"),
        ("土著居民顯著增加", "土著居民显著增加"),
        ("乾燥", "干燥"),
        ("衣服已經乾了", "衣服已经干了"),
        ("乾隆皇帝說", "乾隆皇帝说"),
        ("藉口", "借口"),
    ],
)
def test_normalize_converts_traditional_text(text, expected):
    assert CHINESE.normalize(text) == expected


@pytest.mark.parametrize(
    "text", ["王乾是乾安县人", "王乾", "著名", "有著名的人", "鲁迅著", "什么著作", "慰藉", "瞭望"]
)
def test_normalize_leaves_simplified_text_unchanged(text):
    assert CHINESE.normalize(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("台北", "台北"),
        ("范先生", "范先生"),
        ("范志毅去了台湾", "范志毅去了台灣"),
        ("余先生的余额", "余先生的餘額"),
        ("对于先生来说", "對於先生來說"),
        ("朴素的范畴和范围", "樸素的範疇和範圍"),
        ("台风", "颱風"),
    ],
)
def test_traditional_convention_writes_everyday_forms(text, expected):
    assert CHINESE.conventions["traditional"](text) == expected
