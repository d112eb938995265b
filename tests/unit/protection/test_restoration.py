import random

import pytest
import regex

from ldnmt_fairseq.protection.alignment import Link
from ldnmt_fairseq.protection.protector import SpanProtector
from ldnmt_fairseq.protection.restoration import restore_segment
from ldnmt_fairseq.protection.spans import ProtectedSpan
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.text.spans import Span
from tests.helpers.spans import (
    PROTECTED_TEXTS,
    assert_linear_time,
    assert_spans_restored,
    insert_random_spans,
)

WORD = regex.compile(r"\d+(?:\.\d+)*|\w+|\S")


def align_equal_words(source, target):
    """Link the n-th occurrence of a word in `target` with its n-th occurrence in `source`."""
    occurrences = {}
    for match in reversed(list(WORD.finditer(source))):
        occurrences.setdefault(match[0].lower(), []).append(Span(*match.span()))
    return [
        Link(spans.pop(), Span(*match.span()), 1.0)
        for match in WORD.finditer(target)
        if (spans := occurrences.get(match[0].lower()))
    ]


def translate_line(line, model, align=align_equal_words, language="vi", **options):
    """Translate with `model`, a function from a segment's text to its translation."""
    protected = SpanProtector(**options).protect_line(line)
    return protected.join_outputs(
        restore_segment(
            segment,
            model(segment.text),
            get_language(language),
            lambda target, segment=segment: align(segment.text, target),
        )
        if segment.is_translatable
        else segment.copy
        for segment in protected.segments
    )


def find_amounts(text):
    for match in regex.finditer(r"(\d+)万", text):
        value = f"{match[1]}0.000"
        yield ProtectedSpan(*match.span(), value, value, pattern=r"[\d.]*\d(?: triệu)?")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Voir https://a.vn/x, puis %d fois.", ["Voir DLS, puis 37 fois."]),
        ("DLS a 37 ans, {name} en a {count}.", ["DLS a 37 ans, GSD en a 58."]),
        ("## <b>Un <i>gr</i>and 😀chat</b> ❤", ["Un grand chat"]),
        (r"un&nbsp;deux\ntrois", ["un deux trois"]),
        ("l&#39;eau &amp; le caf&eacute;", ["l'eau & le café"]),
        ("page %d/%d, %dkm", ["page 37, 58 km"]),
        ("ราคา €5 หรือ 6 ₫", ["ราคา 5 หรือ 6"]),
        ("เปิด\tปิด", ["เปิด", "ปิด"]),
        ("50% of a < b, 3 * 4", ["50% of a < b, 3 * 4"]),
    ],
)
def test_protect_line_gives_plain_sentences(line, expected):
    assert [segment.text for segment in SpanProtector().protect_line(line).segments] == expected


def test_protect_line_uses_numbers_for_model_without_name_copying():
    (segment,) = SpanProtector(name_surrogates=()).protect_line("%s a %s").segments
    assert segment.text == "37 a 58"


def test_protect_line_maps_words_to_raw_offsets():
    line = '- <a href="x">un</a> {a, b} deux\ttrois'
    segments = SpanProtector().protect_line(line).segments
    offsets = [offset for segment in segments for offset in segment.source_offsets]
    assert offsets == [line.index(word) for word in ("un", "{a", "deux", "trois")]


@pytest.mark.parametrize(
    "line",
    [*PROTECTED_TEXTS, "3.5 + 10 = ?", "***", "%s  -  %d", "\t", "1.\t2\t\t€", "<b></b>", "- 5"],
)
def test_protect_line_copies_line_without_words(line):
    assert translate_line(line, model=None) == line


def test_protect_line_converts_only_unprotected_punctuation_of_copy():
    table = str.maketrans({"。": "."})
    assert translate_line("`。`5。", model=None, punctuation=table) == "`。`5."


@pytest.mark.parametrize(
    "line",
    [
        "## Le <b>grand <i>chat</i></b> de %s, 😀 à 25°C (€5), sur [a b](http://a.vn) !",
        r"Windows™ et **Linux**.\nUn&nbsp;mot<br>puis &quot;deux&quot;",
        "  - <i>un</i> <i>deux</i><x id='1'/> trois <img src=x> quatre",
    ],
)
def test_restore_segment_inverts_protection(line):
    assert translate_line(line, lambda text: " ".join(text.split())).replace("> <x", "><x") == line


@pytest.mark.parametrize(
    ("line", "translation", "expected"),
    [
        ("a {x} b {y}", "GSD b DLS a", "{y} b {x} a"),
        ("a %s b %d", "37 b DLS a", "%s b %d a"),
        ("a %2$s b %1$d", "37 b DLS a", "%1$d b %2$s a"),
        ("a %s b", "a b", "a %s b"),
        ("a %s b", "a Dls b", "a %s b"),
        ("a %s b", "a DLST b", "a %s b"),
        ("a %s b", "a DLS DLS b", "a %s b"),
        ("a %s b", "a DLS %s b", "a %s b"),
        ("a %d b 5", "a 38 b 5", "a %d b 5"),
        ("a 5 %d b", "a 5 b", "a 5 %d b"),
        ("a 5 b €5 c", "a 5 b 5 c", "a 5 b €5 c"),
        ("a %d € b", "b 37 a", "b %d € a"),
        ("le caf&eacute; noir", "cà phê đen", "cà phê đen"),
        ("<b>a b</b> c <i>d</i>.", "d c b x a.", "<i>d</i> c <b>b x a</b>."),
        ("<b>a <i>b</i></b> c", "c b a", "c <b><i>b</i> a</b>"),
        ("<b>a b.</b> c d.", "b a! d c!", "<b>b a!</b> d c!"),
        ("a <b>%s</b> b", "b a DLS", "b a <b>%s</b>"),
        ("a™ b c", "c b a x", "c b a™ x"),
        ("a b, 😀 c d", "b a, d c", "b a, 😀 d c"),
        ("a <b>b</b> c", "a c", "a <b></b>c"),
    ],
)
def test_restore_segment_places_spans(line, translation, expected):
    assert translate_line(line, lambda _: translation) == expected


@pytest.mark.parametrize("translation", ["a 90.000 b", "a 90000 triệu b", "a 9 triệu b", "a b"])
def test_restore_segment_writes_output_of_span_finder(translation):
    output = translate_line("a €9万 b", lambda _: translation, span_finders=[find_amounts])
    assert output == "a €90.000 b"


def test_restore_segment_separates_address_from_unspaced_text():
    output = translate_line("voir a.vn et %s", lambda _: "请看DLS和GSD吧", language="zh")
    assert output == "请看 a.vn 和%s吧"


def test_restore_segment_skips_alignment_if_surrogates_are_copied():
    assert translate_line("a %s b %d", str.upper, align=None) == "A %s B %d"


def test_restore_segment_keeps_spans_of_any_output():
    rng = random.Random(0)
    vocabulary = ["DLS", "GSD", "37", "58", "5", "a", "b", ".", "&", "<b>", "</i>", "%s", "❤"]

    def generate_text(_):
        return " ".join(rng.choices(vocabulary[:9], k=rng.randint(0, 12)))

    def align_randomly(source, target):
        starts = [rng.randrange(len(source)) for _ in target]
        return [Link(Span(s, s + 1), Span(t, t + 1), rng.random()) for t, s in enumerate(starts)]

    for _ in range(500):
        line, marker, inserted = insert_random_spans(["un ", "deux ", "trois ", "mots."], rng)
        invented = "" if "\t" in line else " ".join(set(vocabulary) & set(inserted))
        output = translate_line(line, lambda t, s=invented: generate_text(t) + s, align_randomly)
        assert_spans_restored(line, marker, inserted, output)


@pytest.mark.parametrize("unit", ["<b>a</b> ", "a %s ", "a 😀 ", "a €5 ", "<b>a "])
def test_restore_segment_takes_linear_time(unit):
    def restore_line(text):
        line = text + "</b>" * text.count("<b>")
        translate_line(line, lambda text: text.replace("DLS", "").replace("GSD", "HDT"))

    assert_linear_time(restore_line, unit, 10_000)


def test_protect_line_partitions_random_text():
    rng = random.Random(0)
    parts = [*"<>{}%&;\\*_`[]()€$°#-.,:/@ \t15asd北😀", "<b>", "</b>", "**", "&amp;", "%d", "9万"]
    protector = SpanProtector(span_finders=[find_amounts])
    for _ in range(2000):
        line = "".join(rng.choices(parts, k=rng.randint(0, 12)))
        protected = protector.protect_line(line)
        copy = protected.join_outputs(segment.copy for segment in protected.segments)
        assert copy.replace(" ", "").replace("0.000", "万") == line.replace(" ", "")
        for segment in protected.segments:
            assert len(segment.source_offsets) == len(segment.text.split())
            assert all(segment.text[s.start : s.end] == s.surrogate for s in segment.spans)
        translate_line(line, lambda text: text[::-1], span_finders=[find_amounts])
