from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ldnmt_fairseq.data.directory import DatasetDirectory
from ldnmt_fairseq.data.source_encoder import RawTextEncoder
from ldnmt_fairseq.text.abbreviations import fit_abbreviations
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.text.sentence_splitter import find_segment_boundaries
from ldnmt_fairseq.text.subword_tokenizer import SubwordTokenizer, join_subwords
from tests.helpers.paths import FORMAT1_DIRECTORY


@given(
    subwords=st.lists(st.sampled_from(["▁a", "b", ".", ",", "。", "”", "<cap>", "好", "<0xE4>"])),
    max_length=st.integers(1, 12),
)
def test_find_segment_boundaries_covers_input_within_max_length(subwords, max_length):
    boundaries = find_segment_boundaries(subwords, max_length)
    assert (boundaries[0], boundaries[-1]) == (0, len(subwords))
    assert all(0 < end - start <= max_length for start, end in pairwise(boundaries))


@pytest.mark.parametrize(
    ("language_code", "max_length", "segments"),
    [
        ("zh", 99, ["他说:“增长了3.5%。”", "你们知道吗?", "“很好很好!”他大声说。"]),
        ("vi", 99, ["Ông George W. Bush đến TP. Huế hôm qua.", '"Tôi rất vui," ông nói.']),
        ("fr", 99, ["M. Dupont boit env. trois litres !", "Voir example.org pour la suite."]),
        ("vi", 99, ["Tôi mua trà ở Huế.", "Họ bán sữa ở Ý.", "Tôi xem đài BBC.", "Họ đến từ Mỹ."]),
        ("vi", 99, ["Tôi không biết nữa…", "Họ đã đi rồi.", "25 người ở lại đây."]),
        ("vi", 99, ["Hôm qua có ThS. Lan và GS. Nam đọc tr. 12 của sách."]),
        ("zh", 99, ["我也不知道该怎么办……", "他买了苹果、香蕉……等各种新鲜水果。"]),
        ("th", 99, ["เวลา 09.30 น. ของปี พ.ศ. 2560 ที่ผ่านมา"]),
        ("en", 9, ["one two three four,", "five 1,000 six seven eight nine"]),
    ],
)
def test_find_segment_boundaries_prefers_sentence_to_clause_boundaries(
    language_code, max_length, segments
):
    language = get_language(language_code)
    line = (" " * language.has_sentence_spacing).join(segments)
    subwords = SubwordTokenizer(None).tokenize_words(language.segment(line))
    boundaries = pairwise(find_segment_boundaries(subwords, max_length))
    assert [join_subwords(subwords[start:end]) for start, end in boundaries] == segments


def test_find_segment_boundaries_does_not_split_after_fitted_abbreviation():
    names = ["Huế", "Hà Nội", "Vinh"]
    lines = [f"Ở Huế. Họ gặp Ing. {name} tại Huế hôm qua." for name in names]
    abbreviations = fit_abbreviations(lines)
    assert abbreviations == ["Ing"]
    words = get_language("vi").segment("Hôm qua họ đã gặp Ing. Lan ở nhà của tôi.")
    subwords = SubwordTokenizer(None).tokenize_words(words)
    assert len(find_segment_boundaries(subwords, 99)) == 3
    assert find_segment_boundaries(subwords, 99, abbreviations) == [0, len(subwords)]


def test_find_segment_boundaries_splits_before_sentence_initial_copied_name():
    dataset_directory = DatasetDirectory(FORMAT1_DIRECTORY / "best-model")
    first, second = (
        [
            dataset_directory.source_symbols[word]
            for word in RawTextEncoder(dataset_directory)
            .encode_line(line, {}, "line 1")
            .token_ids[:-1]
        ]
        for line in ("μα δο μο λο", "Xpkw με δο μα")
    )
    assert find_segment_boundaries([*first, ".", *second], 99)[1] == len(first) + 1
