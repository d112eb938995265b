import pytest

from ldnmt_fairseq import InputError, recognition_rates, tag_pairs
from tests.helpers.text import write_lines


def extract_blocks(source, target, **options):
    (pair,) = tag_pairs([source], [target], **options)
    return [("|".join(block.source.words), "|".join(block.target.words)) for block in pair.blocks]


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("我买了[最|新鲜的|水果]", "Tôi đã mua [trái cây|tươi|nhất]"),
        ("这是[最|高的|山]", "Đây là [ngọn núi|cao|nhất]"),
        ("我们需要[更|大的|房子]", "Chúng tôi cần [ngôi nhà|lớn|hơn]"),
        ("他是[最|勇敢的|士兵]。", "Anh là [người lính|dũng cảm|nhất]."),
        ("她是[最|可爱的|孩子]", "Em là [đứa trẻ|đáng yêu|nhất]"),
        ("这是[最|难的|考试]", "Đây là [kỳ thi|khó|nhất]"),
        ("这是[最|贵的|车]", "Đây là [chiếc xe|đắt|nhất]"),
        ("这是[重要的|决定]", "Đây là [quyết định|quan trọng]"),
        ("他跑得[更|快]", "Anh ấy chạy [nhanh|hơn]"),
        ("我们[立即|出发]", "Chúng tôi [khởi hành|ngay]"),
    ],
)
def test_tag_pairs_corrects_systematic_pos_errors(source, target):
    raw = (
        source.translate(dict.fromkeys(b"[|]")),
        target.replace("|", " ").translate(dict.fromkeys(b"[]")),
    )
    expected = tuple(side.partition("[")[2].partition("]")[0] for side in (source, target))
    assert extract_blocks(*raw) == [expected]
    assert extract_blocks(*raw[::-1], src="vi", tgt="zh") == [expected[::-1]]


def test_tag_pairs_verifies_with_lexicon_only(tmp_path):
    lexicons = [write_lines(tmp_path / "words.tsv", ["美丽\tđẹp", "女孩\tcô gái"])]
    assert extract_blocks("她是最美丽的女孩", "Cô là cô gái đẹp nhất", lexicons=lexicons)
    assert not extract_blocks("她是最美丽的女孩", "Đây là trái cây tươi nhất", lexicons=lexicons)


def test_tag_pairs_rejects_partial_compound_translation(tmp_path):
    lexicons = [write_lines(tmp_path / "words.tsv", ["新\tmới", "民主党\tdân chủ"])]
    assert not extract_blocks(
        "新/a 民主党/nt", "đảng/N Dân_chủ/N mới/A", lexicons=lexicons, tagged=True
    )


def test_recognition_rates_are_none_for_empty_input():
    assert recognition_rates(tag_pairs([], []))["any"]["recognised"] is None


@pytest.mark.parametrize(("src", "tgt", "expected"), [("cn", "vi", "zh"), ("zh", "vn", "vi")])
def test_tag_pairs_rejects_country_code(src, tgt, expected):
    with pytest.raises(InputError, match=f"use '{expected}'"):
        tag_pairs([], [], src, tgt)
