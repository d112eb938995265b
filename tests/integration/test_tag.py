"""`ldnmt tag`."""

import json

from tests.helpers.cli import call_cli, call_failing_cli
from tests.helpers.text import write_lines


def call_tag(directory, pairs, *flags):
    files = [
        write_lines(directory / name, side)
        for name, side in zip("ab", zip(*pairs, strict=True), strict=True)
    ]
    return call_cli("tag", "--src=zh", "--tgt=vi", *files, *flags)


def test_tag_reproduces_paper_example(tmp_path):
    result = call_tag(tmp_path, [("她是最美丽的女孩", "Cô là cô gái đẹp nhất"), ("", "")])
    record, empty = map(json.loads, result.stdout.splitlines())
    assert record["blocks"] == [
        {
            "kind": "noun",
            "src": ["最", "美丽的", "女孩"],
            "src_tags": ["d", "a", "n"],
            "tgt": ["cô gái", "đẹp", "nhất"],
            "tgt_tags": ["N", "A", "R"],
            "verified": None,
        }
    ]
    assert empty["blocks"] == []
    assert "NOT VERIFIED" in result.stderr


def test_tag_verification_rejects_non_translations(sample_corpus, tmp_path):
    pairs = [
        ("最聪明的学生买最新鲜的水果。", "Trái cây tươi nhất được học sinh thông minh nhất mua."),
        ("他是最聪明的学生。", "Anh ấy là bác sĩ trẻ nhất."),
        ("他是最聪明的学生。", "Anh ấy là học sinh thông minh hơn."),
    ]
    result = call_tag(tmp_path, pairs, f"--train={sample_corpus}/train")
    records = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(block["src"][-1], block["tgt"][0]) for block in records[0]["blocks"]] == [
        ("学生", "học sinh"),
        ("水果", "Trái cây"),
    ]
    assert [(len(record["blocks"]), len(record["rejected"])) for record in records] == [
        (2, 0),
        (0, 1),
        (0, 1),
    ]
    assert result.stderr.splitlines()[-4].split() == ["100.00", "50.00", "33.33", "noun"]
    unverified = call_tag(tmp_path, pairs, "--no-verify").stdout.splitlines()
    assert [len(json.loads(line)["blocks"]) for line in unverified] == [2, 1, 1]


def test_tag_reads_pretagged_text_and_renders_view(tmp_path):
    pair = "她/r 是/v 最/d 美丽/a 的/uj 女孩/n", "Cô/N là/V cô_gái/N đẹp/A nhất/R"
    view = call_tag(tmp_path, [("好/a", "tốt/A"), pair], "--tagged", "--view", "--no-verify").stdout
    assert view.splitlines()[:3] == ["line 2", "  她是[最美丽的女孩]", "  Cô là [cô gái đẹp nhất]"]
    assert "最/d 美丽的/a 女孩/n" in view
    assert "| cô gái/N đẹp/A nhất/R" in view
    files = write_lines(tmp_path / "a", ["她/r 是"]), write_lines(tmp_path / "b", ["là/V"])
    message = call_failing_cli("tag", "--src=zh", "--tgt=vi", "--tagged", *files)
    assert "line 1: expected word/TAG, got '是'" in message


def test_tag_rejects_unsupported_languages_and_swapped_files(sample_corpus):
    files = sample_corpus / "dev.vi", sample_corpus / "dev.zh"
    assert "only for zh-vi and vi-zh, got fr-en" in call_failing_cli(
        "tag", "--src=fr", "--tgt=en", *files
    )
    assert "look swapped" in call_failing_cli("tag", "--src=zh", "--tgt=vi", *files)
