import pytest

from ldnmt_fairseq.protection.detection import detect_spans
from ldnmt_fairseq.protection.protector import SpanProtector
from tests.helpers.spans import PROTECTED_TEXTS, assert_linear_time


def detect_texts(text):
    return [text[span.start : span.end] for span in detect_spans(text)]


@pytest.mark.parametrize(
    "text",
    [
        *(text for text in PROTECTED_TEXTS if text != "€5"),
        *r"%-5.2lf %2$@ %1 %PATH% %{name} {} {0:>8.2f} {{{raw}}} $USER &#x1F600; \u00e9 \"".split(),
        *r"www.a.vn ftp://a.vn:21/x?y=1&z=%20#top a.co.uk/x README.md C:\new\table.txt".split(),
        *"mailto:a@b.fr <a@b.fr> 192.168.0.1:8080 @maria #sale user_name 1️⃣ ❤️ → ≥ © 1:02:03".split(),
        "{{ user.name | upper }}",
        "{% if user %}",
        "{g, select, male {{n, plural, one {a} other {b}}} other {c}}",
        '<x id="1"/>',
        '<ph id="1">%s</ph>',
        "<code>a &lt; b</code>",
        "<!-- note -->",
        r"{\an8}",
    ],
)
@pytest.mark.parametrize("context", ["{}", "Voir {}, merci.", "(voir {})", "请看{}。"])
def test_detect_spans_finds_whole_span(text, context):
    assert detect_texts(context.replace("{}", text)) == [text]


@pytest.mark.parametrize(
    "text",
    [
        "50% of the votes, 50%off, 20 % de plus, 30%d'entre eux, 增长了5%的",
        "a < b and c > d, a<b and c>d, x <= 3",
        "3 * 4 = 12, 3*4*5, a * b * c, 5* hotel, a _ b",
        "R&D; AT & T",
        "TP. Huế, TP.Huế, v.v., 9 a.m., e.g. this, U.S. law, 3.5 km, version 1.2.3",
        "and/or, km/h, 1/2/2020, at 9:30, ratio 1:2",
        "[1] and (a) and #1 and {a set of words}",
        "1,5 - 2 + 3 = 2,5",
        "ก.พ. ๒๕๖๐ “引号”——破折号……《书》",
    ],
)
def test_detect_spans_ignores_prose(text):
    assert detect_texts(text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("请访问https://a.cn/x了解更多", "https://a.cn/x"),
        ("请访问https://a.cn/了解更多", "https://a.cn/"),
        ("请访问example.com了解更多", "example.com"),
        ("voir https://a.cn/北京 ici", "https://a.cn/北京"),
        ("ไปที่https://a.th/xแล้ว", "https://a.th/x"),
        ('"https://a.vn/x?!"', "https://a.vn/x"),
    ],
)
def test_detect_spans_ends_address_before_prose(text, expected):
    assert detect_texts(text) == [expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a **b *c* d** _e_", [("**", "**"), ("*", "*"), ("_", "_")]),
        ("这是**重要**的", [("**", "**")]),
        ("[a](http://b.vn/c_(d)) [b]e[/b]", [("[", "](http://b.vn/c_(d))"), ("[b]", "[/b]")]),
        ("<B>a <img src=x> b</b></i><0>c</0>", [("<B>", "</b>"), ("<0>", "</0>")]),
        ("<b><i>a</b></i>", [("<b>", "</b>")]),
    ],
)
def test_detect_spans_pairs_tags(text, expected):
    spans = detect_spans(text)
    texts = {span.start: text[span.start : span.end] for span in spans}
    opening_tags = [span for span in spans if (span.partner or 0) > span.start]
    assert [(texts[span.start], texts[span.partner]) for span in opening_tags] == expected


@pytest.mark.parametrize(
    "unit",
    [
        *r"{ {{a {a, {a,{b} < <b> [ [a]( ](a) ( % %1 & \ ` * *a _a a. a- a' a@".split(),
        *"/a 1 1: 1. $ €1 😀 🇻🇳".split(),
        *[
            "<a b ",
            '<a b="',
            "<code>",
            "http://a/(",
            "http://a/北",
            "http://.",
            "%s a",
            "- ",
            "\ta",
        ],
    ],
)
def test_protect_line_takes_linear_time(unit):
    assert_linear_time(lambda text: SpanProtector().protect_line(f"%s a {text}"), unit, 20_000)
