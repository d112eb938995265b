import time
from decimal import Decimal

import pytest
from babel.numbers import format_compact_decimal, format_decimal
from hypothesis import given
from hypothesis import strategies as st

from ldnmt_fairseq.text.numbers.parser import get_amount_parser


def parse_values(code, text):
    return [amount.value for amount in get_amount_parser(code).find_amounts(text)]


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        ("zh", "政府需要9万吨水果", "90000"),
        ("zh", "２５０萬桶,１．５億", "2500000 150000000"),
        ("zh", "1亿2000万元", "120000000"),
        ("zh", "2千5百60万选民", "25600000"),
        ("zh", "2万8千人,1万5,1万零5", "28000 15000 10005"),
        ("zh", "3.5万亿美元", "3500000000000"),
        ("zh", "10多万人", "100000"),
        ("zh", "3至5万人", "30000 50000"),
        ("zh", "3-5万人", "30000 50000"),
        ("zh", "3000至5万人", "3000 50000"),
        ("zh", "2万-3万人", "20000 30000"),
        ("zh", "8500万五岁儿童", "85000000"),
        ("zh", "一千二百五十万人,十万人,三点五亿", "12500000 100000 350000000"),
        ("zh", "一亿二千万,两万五", "120000000 25000"),
        ("zh", "5千克,3个百分点", "5 3"),
        ("zh", "气温-84度,零下5度,2英寸-4英寸", "-84 -5 2 4"),
        ("zh", "-5至-3度,截至2010,5万人", "-5 -3 50000"),
        ("zh", "USD1,500和6.7%", "1500 6.7"),
        ("zh", "指数下跌1.5点", "1.5"),
        ("vi", "2,5 triệu người, 1.500 tấn, 3 nghìn tỉ", "2500000 1500 3000000000000"),
        ("vi", "1 triệu 200 nghìn đồng", "1200000"),
        ("vi", "2 triệu rưỡi", "2500000"),
        ("vi", "2 triệu 3 lần", "2000000 3"),
        ("vi", "từ 5 đến 7 triệu", "5000000 7000000"),
        ("vi", "1.5 triệu, 10,000 người, 15,833 điểm", "1500000 10000 15.833"),
        ("vi", "3 triệu chứng", "3"),
        ("fr", "1 500 euros, 12\u202f000,50 et 2,5 milliards", "1500 12000.5 2500000000"),
        ("fr", "5 milles", "5"),
        ("th", "๓.๕ ล้านคน 2 พันล้าน 5 พันธุ์", "3500000 2000000000 5"),
        ("lo", "2 ຕື້ໂດລາ 1.500 ກີບ 3,500 ຄົນ", "2000000000 1500 3500"),
        ("en", "1.5 Million", "1500000"),
        ("de", "1.234,5 und 2 Millionen", "1234.5 2000000"),
        ("vie_north", "2,5 triệu", "2500000"),
        ("zh_TW", "2.5萬", "25000"),
        ("xx", "1,234.5", "1234.5"),
    ],
)
def test_find_amounts_reads_values(code, text, expected):
    assert parse_values(code, text) == list(map(Decimal, expected.split()))


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("zh", "2024年3月15日12:30,1500年,2024-01-31,2024.3.15"),
        ("zh", "iOS 17.4,USB3.0,版本2.1,3.0版,1.2.3,第3.2节,F-16,4x100"),
        ("zh", "比分6-0,010-12345678,+86 138 0013 8000,007"),
        ("zh", "千万不要,万一,数十万人,两三万人,十几万人"),
        ("vi", "ngày 15 tháng 3 năm 2024 lúc 8h30, 15/3/2024, phiên bản 2.1"),
        ("vi", "0912.345.678, 192.168.100.200, Windows 3.1"),
        ("fr", "le 14 juillet 1789 à 10 h, 01 23 45 67 89, +33 123 456 789, version 2.1"),
        ("th", "วันที่ 5 มกราคม พ.ศ. 2567 เวลา 10.30 น."),
    ],
)
def test_find_amounts_skips_dates_versions_and_identifiers(code, text):
    assert parse_values(code, text) == []


@given(st.sampled_from(["zh", "vi", "fr", "th", "de"]), st.integers(10**6, 10**15))
def test_find_amounts_inverts_babel(code, integer):
    value = Decimal(integer).scaleb(-2)
    assert parse_values(code, format_decimal(value, "#,##0.00", locale=code)) == [value]
    rounded = round(integer, 3 - len(str(integer)))
    compact = format_compact_decimal(rounded, format_type="long", locale=code, fraction_digits=2)
    assert parse_values(code, compact) == [rounded]


@given(
    st.sampled_from(["zh", "vi", "fr", "th"]),
    st.lists(st.sampled_from([*"019.,- %万亿千十三点多至零²٣", " triệu", " rưỡi", "ล้าน", "000"])),
)
def test_find_amounts_returns_disjoint_spans_for_any_text(code, tokens):
    end = 0
    for amount in get_amount_parser(code).find_amounts("".join(tokens)):
        assert end <= amount.start < amount.end
        end = amount.end


@pytest.mark.parametrize("unit", ["1", "1,", "1万", "1 ", "01 ", "十", "1至", "A1.1 ", "1千2万"])
def test_find_amounts_takes_linear_time(unit):
    def measure_seconds(count):
        start = time.process_time()
        parse_values("zh", unit * count + "万")
        return time.process_time() - start

    assert measure_seconds(5000) < 30 * measure_seconds(500) + 0.02
