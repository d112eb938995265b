import numpy as np
import pytest

from ldnmt_fairseq.protection.alignment import AttendedSentence, compute_links, locate_tokens


@pytest.mark.parametrize(
    ("tokens", "text", "expected"),
    [
        ("<cap> ▁tô i ▁ 5", "Tôi  5", ["T", "Tô", "i", "5", "5"]),
        ("北京 , <0xE9> <0xA5> <0x95> 学", "北京，饕學", ["北京", "，", "饕", "饕", "饕", "學"]),
        ("水果 <t>▁trái <t>▁cây 好", "水果好", ["水果", "果", "果", "好"]),
        ("ไป <t>ຕະຫຼາ แล้ว", "ไปตลาด​แล้ว", ["ไป", "ตลาด​", "แล้ว"]),
    ],
)
def test_locate_tokens_follows_normalization_and_annotation(tokens, text, expected):
    assert [text[start:end] for start, end in locate_tokens(tokens.split(), text)] == expected


def get_best_sources(source, target, sentences, table):
    links = sorted(compute_links(source, target, sentences, table), key=lambda link: link.weight)
    return {target[slice(*link.target)]: source[slice(*link.source)] for link in links}


def test_compute_links_uses_table_within_each_sentence():
    uniform = np.full((1, 3, 3), 1 / 3, dtype=np.float32)
    sentences = [
        AttendedSentence(["红", "茶"], ["▁trà", "▁đỏ"], uniform),
        AttendedSentence(["7", "水"], ["▁nước", "▁7"], uniform),
    ]
    table = {"红": {"▁đỏ": 0.5}, "茶": {"▁trà": 0.5, "▁nước": 0.9}, "水": {"▁nước": 0.3}}
    expected = {"trà": "茶", "đỏ": "红", "nước": "水", "7": "7"}
    assert get_best_sources("红茶7水", "trà đỏ nước 7", sentences, table) == expected


def test_compute_links_prefers_aligning_head_without_table():
    aligning = np.eye(4, dtype=np.float32)[[2, 0, 1, 3]]
    constant = np.eye(4, dtype=np.float32)[[0, 0, 0, 0]]
    attention = np.stack([constant, aligning, constant])
    sentence = AttendedSentence(["▁a", "▁b", "▁c"], ["▁x", "▁y", "▁z"], attention)
    assert get_best_sources("a b c", "x y z", [sentence], {}) == {"x": "c", "y": "a", "z": "b"}
