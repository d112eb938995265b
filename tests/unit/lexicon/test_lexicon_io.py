import gzip

import pytest

from ldnmt_fairseq import InputError
from ldnmt_fairseq.lexicon.lexicon_io import read_lexicon
from tests.helpers.text import write_lines

ENTRIES = [("和平", "hòa bình"), ("学生", "học sinh"), ("学生", "sinh viên")]


@pytest.mark.parametrize(
    "content",
    [
        "和平\thòa bình\n学生\thọc sinh\n学生\tsinh viên\n",
        "\ufeff和平,hoà bình\r\n學生,học sinh\r\n学生,sinh viên",
        "和平;hòa bình;n, adj\n;;\n学生;học sinh;n\n\n学生;sinh viên;n\n和平;hòa bình;\n",
        '"和平","hòa bình"\n" 学生","học  sinh "\n"学生","sinh viên"\n"未译",""\n',
        "My words\n\n和平\thòa bình\n学生\thọc sinh\n学生\tsinh viên\n",
        "Words,,\nNo.,Vietnamese,Chinese\n1,hòa bình,和平\n2,học sinh,学生\n3,sinh viên,学生\n",
        '和平\t"hòa\tbình"\n学生\t"học\nsinh"\n学生\tsinh viên\n',
        "和平,hòa bình\n学生,học\tsinh\n学生,sinh viên\n",
        "Từ gốc;Nghĩa\n和平;hòa bình\n学生;học sinh\n学生;sinh viên\n",
        "1\t和平\thòa bình\t0.9\n2\t学生\thọc sinh\t0.5\n3\t学生\tsinh viên\t0.4\n",
    ],
)
@pytest.mark.parametrize("filename", ["words.txt", "words.csv.gz"])
def test_read_lexicon_accepts_spreadsheet_exports(tmp_path, content, filename):
    path = tmp_path / filename
    path.write_bytes(
        gzip.compress(content.encode()) if filename.endswith("gz") else content.encode()
    )
    assert read_lexicon(path, "zh", "vi") == ENTRIES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("học sinh\t学生\n", "look swapped"),
        ("学生\thọc sinh\n和平 hòa bình\n", "line 2: expected a term and its translation"),
        ("", "no row with both"),
        (f"学生\t{'a' * 201}\n", "line 1: a term has over 200"),
    ],
)
def test_read_lexicon_rejects_malformed_file(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_lexicon(write_lines(tmp_path / "words", [content]), "zh", "vi")


@pytest.fixture
def read_entries(tmp_path):
    def read(content, src="zh", tgt="vi"):
        path = tmp_path / "lexicon.tsv"
        path.write_text(content, encoding="utf-8")
        return read_lexicon(path, src, tgt)

    return read


def test_entry_that_resembles_a_header_is_kept(read_entries):
    entries = [("maison", "nhà"), ("chat", "mèo"), ("mot", "nghĩa"), ("chien", "chó")]
    assert read_entries("\n".join(map("\t".join, entries)), "fr") == entries


@pytest.mark.parametrize(
    ("content", "tgt"),
    [
        ("水果\tshuǐ guǒ\ttrái cây", "vi"),
        ("水果\tthủy quả\tquả ngọt", "vi"),
        ("學生\t学生\thọc sinh", "vi"),
        ("水果\tshuǐ guǒ\tfruit", "en"),
    ],
)
def test_two_candidate_target_columns_require_a_header(read_entries, content, tgt):
    with pytest.raises(InputError, match=r"column 2 .* or in column 3 .*add a header row"):
        read_entries(content, tgt=tgt)


@pytest.mark.parametrize(
    "content",
    [
        "zh\tpinyin\tvi\n学生\txuéshēng\thọc sinh",
        "学生\thọc sinh\t0.9000\t12\t1e-05",
        "w1\t学生\thọc sinh",
        "学生\thọc sinh\tnoun",
        '学生\t"học\nsinh"',
        '学生\t"học\tsinh"',
    ],
)
def test_unambiguous_target_column_is_selected(read_entries, content):
    assert read_entries(content) == [("学生", "học sinh")]
