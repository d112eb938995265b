"""Header detection and quoting in corpus tables."""

import csv
import random

import pytest

from ldnmt_fairseq import InputError
from ldnmt_fairseq.corpus.parallel_corpus import read_corpus
from ldnmt_fairseq.corpus.tabular import read_table
from tests.helpers.text import write_lines


@pytest.fixture
def read_pairs(tmp_path):
    def read(content, src="fr", tgt="vi", name="corpus.csv"):
        path = tmp_path / name
        path.write_text(content, encoding="utf-8")
        return [(pair.source, pair.target) for pair in read_corpus(path, src, tgt)]

    return read


@pytest.mark.parametrize(
    ("content", "src", "tgt", "expected"),
    [
        ("source,fr,vi\ntatoeba,bonjour,xin chào", "fr", "vi", ("bonjour", "xin chào")),
        ("zh,meaning,vi\n猫,cat,mèo", "zh", "vi", ("猫", "mèo")),
        ("ID,source,target\n1,cat,kucing", "en", "id", ("cat", "kucing")),
        ("ID,source,target\nSNT.1,cat,kucing", "en", "id", ("cat", "kucing")),
        ("sentence_id,source,target\n1,cat,kucing", "en", "id", ("cat", "kucing")),
        ("text_id,text_en\nkucing,cat", "en", "id", ("cat", "kucing")),
        ("id,en,id\n1,cat,kucing", "en", "id", ("cat", "kucing")),
        ("No.,Norwegian,English\n1,katt,cat", "en", "no", ("cat", "katt")),
        ("English\tFrench\ncat\tchat", "fr", "en", ("chat", "cat")),
        ("zh-CN,zh-TW,vi\n猫,貓,mèo", "zh_TW", "vi", ("貓", "mèo")),
        ("zh_pinyin,Chinese,vi\nmāo,猫,mèo", "zh", "vi", ("猫", "mèo")),
        ("yy,xx\nb,a", "xx", "yy", ("a", "b")),
        ("ພາສາລາວ,ภาษาไทย\nແມວ,แมว", "th", "lo", ("แมว", "ແມວ")),
        ("Vietnamese,Énoncé\nmèo,chat", "fr", "vi", ("chat", "mèo")),
        ("Author,Lan\n\nvi,fr\nmèo,chat", "fr", "vi", ("chat", "mèo")),
        ("fr,vi\nchat,mèo\nfr,vi", "fr", "vi", ("chat", "mèo")),
    ],
)
def test_header_selects_columns_by_language(read_pairs, content, src, tgt, expected):
    assert read_pairs(content, src, tgt) == [expected]


@pytest.mark.parametrize(
    "header",
    [
        "vie,zh-CN",
        "vi-VN,zh_Hans",
        "vie_Latn,cmn",
        "Target text,Source text",
        "text_vi,text_zh",
        "Target (vi),Source (zh)",
        "Vietnamese (Vietnam),Chinese (Simplified)",
        "TIẾNG VIỆT,Tieng Trung",
        "越南文,简体中文",
        "vietnamien,chinois",
    ],
)
def test_header_accepts_tags_and_names(read_pairs, header):
    assert read_pairs(f"{header}\nmèo,猫", "zh") == [("猫", "mèo")]


@pytest.mark.parametrize(
    ("content", "tgt", "message"),
    [
        (
            "fr-FR,fr-CA,vi\na,b,c",
            "vi",
            r"line 1: .*column 1 \('fr-FR'\).* or column 2 \('fr-CA'\)",
        ),
        ("ID,source,target\na,b,c", "id", r"column 1 \('ID'\) or .*column 3 \('target'\)"),
        ("English,French\ncat,chat", "vi", "line 1: the row names .*'English', 'French'"),
        ("fra,chat,vie,mèo\nfra,chien,vie,chó", "vi", "header that names"),
        ("chat,mèo\nfr,vi\nchien,chó", "vi", "line 2: .*either a header .* or data like line 1"),
        ('chat,mèo\n"chien,chó\nrat,chuột', "vi", "line 2: not valid CSV"),
    ],
)
def test_ambiguous_table_is_rejected(read_pairs, content, tgt, message):
    with pytest.raises(InputError, match=message):
        read_pairs(content, tgt=tgt)


@pytest.mark.parametrize(
    "rows",
    [
        [("maison", "nhà"), ("chat", "mèo"), ("mot", "nghĩa"), ("chien", "chó")],
        [("français", "tiếng Pháp"), ("vietnamien", "tiếng Việt")],
        [("vie", "đời"), ("car", "vì")],
        [("ta", "ba"), ("chat", "mèo")],
        [("un", "một"), ("source", "nguồn")],
        [('"Oui', "Vâng"), ('non"', "không")],
        [('"Oui', 'Vâng"'), ("non", "không")],
        [('"Oui", dit-il', '"Vâng", anh nói'), ('5" de long', "dài")],
        [('"Oui."', '"Vâng."'), ("Non.", "Không."), ("Merci.", "Cảm ơn.")],
    ],
)
def test_plain_tsv_is_read_verbatim(read_pairs, rows):
    assert read_pairs("\n".join(map("\t".join, rows)), name="corpus.tsv") == rows


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize(("name", "delimiter"), [("a.tsv", "\t"), ("a.csv", ","), ("a.csv", ";")])
def test_csv_writer_output_round_trips(tmp_path, name, delimiter, quoting):
    generator = random.Random(0)
    separators = [" ", ", ", "; ", "\t", "\n", ' "', '" ']
    for _ in range(30):
        rows = [
            [f"mot{generator.choice(separators)}fin" for _ in range(2)]
            for _ in range(generator.randint(1, 5))
        ]
        with (tmp_path / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=delimiter, quoting=quoting).writerows([["fr", "en"], *rows])
        pairs = read_corpus(tmp_path / name, "fr", "en")
        expected = [[cell.replace("\n", " ") for cell in row] for row in rows]
        assert [[pair.source, pair.target] for pair in pairs] == expected


ZH_VI_PAIRS = [("我喜欢猫。", "Tôi thích mèo."), ("他是学生。", "Anh ấy là học sinh.")]


@pytest.mark.parametrize("is_lexicon", [False, True])
@pytest.mark.parametrize(
    ("first_row", "is_header"),
    [
        ("col1,col2", True),
        ("0,1", True),
        ("Sentence 1,Sentence 2", True),
        ("text_a,text_b", True),
        ("Câu gốc,Câu dịch", True),
        ("Câu tiếng Trung,Câu tiếng Việt", True),
        ("Từ vựng,Giải thích", True),
        ("中文句子,越南语句子", True),
        ("input,output", True),
        ("zh_sent,vi_sent", True),
        ("DNA,ADN", False),
        ("CPU,bộ xử lý", False),
        ("Hà Nội,thủ đô Hà Nội", False),
        ("您好,xin chào (你好)", False),
        ("2020,2020", False),
        ("MP3,MP3", False),
    ],
)
def test_read_table_skips_first_row_only_if_it_cannot_be_a_pair(
    tmp_path, first_row, is_header, is_lexicon
):
    path = write_lines(tmp_path / "a.csv", [first_row, *map(",".join, ZH_VI_PAIRS)])
    pairs = read_table(path, "zh", "vi", "utf-8", is_lexicon=is_lexicon)
    expected = ZH_VI_PAIRS if is_header else [tuple(first_row.split(",")), *ZH_VI_PAIRS]
    assert [(pair.source, pair.target) for pair in pairs] == expected


@pytest.mark.parametrize(
    ("rows", "src", "tgt"),
    [
        ([("经济", "経済"), ("吃", "たべる")], "zh", "ja"),
        ([("Đà Nẵng est belle à Tết", "Đà Nẵng đẹp vào Tết"), ("chat", "mèo")], "fr", "vi"),
        ([("猫", "貓"), ("学生", "學生")], "zh", "zh_TW"),
        ([("学生", "學生"), ("时间", "時間")], "zh", "vi"),
    ],
)
def test_first_row_is_kept_if_scripts_do_not_distinguish_it(read_pairs, rows, src, tgt):
    assert read_pairs("\n".join(map(",".join, rows)), src, tgt) == rows


def test_quoted_cell_after_comma_and_space_is_not_split(read_pairs):
    assert read_pairs('"oui, merci", "vâng, cảm ơn"') == [("oui, merci", "vâng, cảm ơn")]
    assert read_pairs('le clou, 5" dài') == [("le clou", ' 5" dài')]


@pytest.mark.parametrize("delimiter", ";,|\t")
@pytest.mark.parametrize("header", [[], [("fr", "vi")]])
@pytest.mark.parametrize("declaration", ["sep={}", '"SEP={}"'])
def test_read_table_applies_and_skips_delimiter_declaration(
    tmp_path, delimiter, header, declaration
):
    lines = [declaration.format(delimiter), *map(delimiter.join, [*header, ("chat", "mèo")])]
    path = write_lines(tmp_path / "corpus.csv", lines)
    assert read_table(path, "fr", "vi", "utf-8") == [(len(lines), "chat", "mèo")]
