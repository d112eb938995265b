import pytest

from ldnmt_fairseq.text.numbers.formatting import build_default_format, fit_number_format


@pytest.mark.parametrize("code", ["vi", "zh", "fr", "th", "lo", "xx"])
def test_fit_number_format_without_evidence_returns_the_default(code):
    assert fit_number_format(code, ["a", "1,5 2.5"]) == build_default_format(code)


def test_fit_number_format_follows_the_targets():
    lines = [
        "6.7 phần trăm của 1,500 tấn",
        "9 vạn người, 2 vạn tấn, 3 tỉ đồng và 2,000,000 lít",
    ] * 3
    number_format = fit_number_format("vi", lines)
    assert (number_format.decimal_separator, number_format.group_separator) == (".", ",")
    assert number_format.percent_template == "{} phần trăm"
    assert number_format.scale_suffixes == {4: " vạn", 9: " tỉ", 12: " nghìn tỷ"}


def test_fit_number_format_never_uses_one_separator_for_both():
    number_format = fit_number_format("vi", ["6.7 tấn"] * 3)
    assert (number_format.decimal_separator, number_format.group_separator) == (".", ",")
