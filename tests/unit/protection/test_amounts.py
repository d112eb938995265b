from decimal import Decimal

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from ldnmt_fairseq.protection.amounts import AmountConverter
from ldnmt_fairseq.text.numbers.parser import get_amount_parser


def find_spans(direction, text):
    return AmountConverter(*direction.split("-")).find_spans(text)


@pytest.mark.parametrize(
    ("direction", "text", "expected"),
    [
        ("zh-vi", "政府需要9万吨水果。", ["90.000"]),
        ("zh-vi", "1万人,50万台,250万桶", ["10.000", "500.000", "2,5 triệu"]),
        ("zh-vi", "1亿2000万,30亿,1.2万亿", ["120 triệu", "3 tỷ", "1,2 nghìn tỷ"]),
        ("zh-vi", "112.5万", ["1.125.000"]),
        ("zh-vi", "6.7和1,500和1.40", ["6,7", "1.500", "1,40"]),
        ("zh-vi", "2,500,000元", ["2.500.000"]),
        ("zh-vi", "1500人,邮编100081", ["1.500", "100081"]),
        ("zh-vi", "气温-84度", ["-84"]),
        ("zh-vi", "百分之2.5和-3.5%", ["2,5%", "-3,5%"]),
        ("vi-zh", "2,5 triệu, 1.500, 3 tỷ, 5 nghìn", ["250万", "1,500", "30亿", "5,000"]),
        ("vi-fr", "1,5 triệu, 2 triệu", ["1,5 million", "2 millions"]),
        ("zh-fr", "250万", ["2\u202f500\u202f000"]),
        ("fr-vi", "2,5 milliards et 1 500", ["2,5 tỷ", "1.500"]),
        ("th-lo", "2 พันล้าน", ["2 ຕື້"]),
    ],
)
def test_find_spans_writes_the_target_format(direction, text, expected):
    assert [span.output for span in find_spans(direction, text)] == expected


@given(st.sampled_from(["vi", "fr", "th", "lo", "en"]), st.integers(1, 99999), st.integers(0, 9))
def test_find_spans_preserves_the_value(code, mantissa, exponent):
    (span,) = find_spans(f"zh-{code}", f"{Decimal(mantissa).scaleb(exponent - 4):f}万")
    (number,) = get_amount_parser(code).find_numbers(span.output)
    assert number.value == mantissa * 10**exponent


@pytest.mark.parametrize(("text", "surrogate"), [("降到了-84度", "500"), ("苏-27战斗机", "-27")])
def test_surrogate_hides_a_sign_but_not_the_hyphen_of_a_name(text, surrogate):
    assert [span.surrogate for span in find_spans("zh-vi", text)] == [surrogate]


def test_surrogate_replaces_digits_that_are_grouped_by_spaces():
    assert [span.surrogate for span in find_spans("fr-vi", "1 250 personnes")] == ["500"]


def test_surrogates_differ_from_each_other_and_from_the_numbers_of_the_line():
    surrogates = [span.surrogate for span in find_spans("zh-vi", "500人,9万吨,10多万台")]
    assert surrogates == ["500", "300", "200多"]


@pytest.mark.parametrize(
    ("text", "translation", "expected_match"),
    [
        ("9万吨", "cần 500 triệu tấn", "500 triệu"),
        ("9万个症状", "có 500 triệu chứng", "500"),
        ("1.5米", "15 người cao 1.5 mét", "1.5"),
        ("6.7%", "tăng 6,7 phần trăm", "6,7 phần trăm"),
        ("15千米", "15 nghìn mét", "15"),
    ],
)
def test_pattern_matches_the_rendering_of_the_amount(text, translation, expected_match):
    (span,) = find_spans("zh-vi", text)
    assert regex.search(span.pattern, translation)[0] == expected_match
