import json
import sys

import pytest

from tests.helpers.cli import call_cli, call_failing_cli
from tests.helpers.text import write_lines


def score_lines(tmp_path, language, references, hypotheses, *flags):
    files = write_lines(tmp_path / "ref", references), write_lines(tmp_path / "hyp", hypotheses)
    (row,) = json.loads(
        call_cli("score", "--lang", language, "--json", *flags, "--ref", *files).stdout
    )
    return row


@pytest.mark.parametrize(
    ("language", "line", "tokenizer"),
    [
        ("zh", "我们今天学习机器翻译。", "zh"),
        ("th", "แมวสีดำกินปลาในบ้าน", "char"),
        ("lo", "ແມວສີດຳກິນປາຢູ່ໃນເຮືອນ", "char"),
    ],
)
def test_score_is_100_for_identical_unspaced_line(tmp_path, language, line, tokenizer):
    row = score_lines(tmp_path, language, [line], [line])
    assert [row["bleu"], row["chrf"], row["word_bleu"]] == [100, 100, 100]
    assert f"tok:{tokenizer}" in row["signatures"]["bleu"]


def test_score_word_bleu_counts_words_not_syllables(tmp_path):
    # Six words, the last one wrong: (5/6 * 4/5 * 3/4 * 2/3) ** (1/4).
    row = score_lines(
        tmp_path, "vi", ["Học sinh đã mua sách ở chợ"], ["học sinh đã mua sách ở nhà"]
    )
    assert row["word_bleu"] == pytest.approx(100 / 3**0.25, abs=1e-3)


def test_score_normalize_ignores_spelling_variants(tmp_path):
    row = score_lines(tmp_path, "vi", ["hoà bình, sức khoẻ"], ["hòa bình, sức khỏe"], "--normalize")
    assert row["bleu"] == 100
    assert "norm:ldnmt" in row["signatures"]["bleu"]


def test_score_rejects_line_count_mismatch(tmp_path):
    files = write_lines(tmp_path / "ref", ["a", "b"]), write_lines(tmp_path / "hyp", ["a"])
    message = call_failing_cli("score", "--lang", "vi", "--ref", *files)
    assert "hyp has 1 lines" in message
    assert "ref has 2" in message


def test_score_filters_by_reference_length(tmp_path):
    reference = write_lines(
        tmp_path / "ref", ["un deux trois quatre !", "un deux trois quatre cinq"]
    )
    output = write_lines(tmp_path / "hyp", ["un deux trois quatre !", "non"])
    flags = ["score", "--lang=fr", "--ref", reference, output, "--json"]
    (short,), (long,) = (json.loads(call_cli(*flags, f"--words={w}").stdout) for w in ("1-4", "5-"))
    assert (short["lines"], short["bleu"], long["lines"], long["bleu"]) == (1, 100, 1, 0)


def test_score_does_not_block_sklearn_in_host_process(tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, "sklearn", raising=False)
    score_lines(tmp_path, "fr", ["un deux"], ["un deux"])
    assert "sklearn" not in sys.modules
