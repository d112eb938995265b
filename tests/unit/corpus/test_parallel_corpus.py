"""Reading line-aligned files and tables."""

import csv
import gzip

import pytest

from ldnmt_fairseq import InputError
from ldnmt_fairseq.corpus.parallel_corpus import SentencePair, read_corpus
from tests.helpers.text import write_lines

PAIRS = [
    SentencePair('Il dit "oui", puis; rien', "Anh ấy nói “có”, rồi thôi"),
    SentencePair("None", '"Không"'),
]
ROWS = [[pair.source, pair.target] for pair in PAIRS]


@pytest.mark.parametrize(
    "content",
    [b"un\ndeux\n", b"\xef\xbb\xbfun\ndeux\n", b"un\r\ndeux\r\n", b"un\ndeux"],
    ids=["clean", "byte-order mark", "CRLF", "no final newline"],
)
@pytest.mark.parametrize("compressed", [False, True])
def test_read_corpus_accepts_bom_line_endings_and_gzip(tmp_path, content, compressed):
    source = tmp_path / ("a.fr.gz" if compressed else "a.fr")
    source.write_bytes(gzip.compress(content) if compressed else content)
    write_lines(tmp_path / "a.vi", ["một", "hai"])
    assert read_corpus(tmp_path / "a", "fr", "vi") == [
        SentencePair("un", "một"),
        SentencePair("deux", "hai"),
    ]


@pytest.mark.parametrize(("name", "delimiter"), [("a.csv", ","), ("a.csv", ";"), ("a.tsv", "\t")])
@pytest.mark.parametrize(
    "rows",
    [
        ROWS,
        [["French", "Vietnamese"], *ROWS],
        [["vi", "fr"], *(row[::-1] for row in ROWS)],
        [["My corpus"], [], ["id", "fr", "vi", "note"], *(["7", *row, "ok"] for row in ROWS)],
        [[*ROWS[0], ""], ["", "", ""], [], [*ROWS[1], ""]],
    ],
    ids=["bare", "header", "other order", "title and more columns", "empty cells"],
)
def test_read_corpus_accepts_spreadsheet_exports(tmp_path, name, delimiter, rows):
    with (tmp_path / name).open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    assert read_corpus(tmp_path / name, "fr", "vi") == PAIRS


def test_read_corpus_keeps_quotes_in_unquoted_tsv(tmp_path):
    assert read_corpus(write_lines(tmp_path / "a.tsv", map("\t".join, ROWS)), "fr", "vi") == PAIRS


def test_read_corpus_rejects_ragged_or_swapped_table(tmp_path):
    with pytest.raises(InputError, match=r"a\.tsv, line 2: expected 2 columns.*found 3"):
        read_corpus(write_lines(tmp_path / "a.tsv", ["un\tmột", "2\tdeux\thai"]), "fr", "vi")
    with pytest.raises(InputError, match="swapped"):
        read_corpus(write_lines(tmp_path / "b.tsv", ["xin chào\t你好"]), "zh", "vi")


def test_read_corpus_ignores_surplus_blank_lines_only_at_the_end(tmp_path):
    (tmp_path / "a.fr").write_text("un\ndeux\n")
    (tmp_path / "a.en").write_text("one\ntwo\n\n \n")
    assert read_corpus(tmp_path / "a", "fr", "en") == [
        SentencePair("un", "one"),
        SentencePair("deux", "two"),
    ]
    (tmp_path / "a.en").write_text("one\n\ntwo\n")
    with pytest.raises(InputError, match=r"has 2 lines but .* has 3"):
        read_corpus(tmp_path / "a", "fr", "en")
