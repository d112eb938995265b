"""`ldnmt report`."""

import shutil

import sacrebleu

from tests.helpers.cli import call_cli, call_failing_cli
from tests.helpers.html import MARKUP, ParsedPage
from tests.helpers.text import read_lines, write_lines


def test_report_compares_run_with_external_system(sample_corpus, finished_run, tmp_path):
    references = read_lines(sample_corpus / "test.vi")
    degraded = [MARKUP, *(" ".join(line.split()[1:]) for line in references[1:])]
    external_path = write_lines(tmp_path / "<b>other.oracle.vi", degraded)
    call_cli("report", external_path, finished_run, "--out", tmp_path / "new/report.html")
    page = ParsedPage((tmp_path / "new/report.html").read_text())
    page.assert_self_contained()
    for hypotheses in (degraded, read_lines(finished_run / "test.hyp")):
        assert f"{sacrebleu.corpus_bleu(hypotheses, [references]).score:.2f}\n± " in page.text
    assert [attributes["alt"] for tag, attributes in page.tags if tag == "img"] == [
        "Learning curve: dev BLEU, greedy",
        "Learning curve: dev loss, bits",
        "By sentence length",
        "By word frequency",
    ]
    for expected_text in (
        MARKUP,
        f"{external_path} oracle",
        "p = 0.0001",
        "tok:13a",
        read_lines(sample_corpus / "test.zh")[0],
    ):
        assert expected_text in page.text


def test_report_accepts_files_and_rejects_incomparable_inputs(finished_run, tmp_path):
    reference, output_flag = (
        write_lines(tmp_path / "ref", ["un été trois quatre"]),
        f"--out={tmp_path}/a.html",
    )
    decomposed = write_lines(tmp_path / "nfd", ["un e\u0301te\u0301 trois quatre"])
    call_cli("report", decomposed, "--lang=fr", "--ref", reference, "--normalize", output_flag)
    assert (tmp_path / "a.html").read_text().count("<span>100.00") == 4
    assert "give --lang and --ref" in call_failing_cli("report", reference, output_flag)
    assert "has 1 lines" in call_failing_cli("report", finished_run, reference, output_flag)
    assert "not the directory of a finished" in call_failing_cli("report", tmp_path, output_flag)
    assert "must end in .html" in call_failing_cli("report", finished_run, "--out", reference)
    other_run = shutil.copytree(finished_run, tmp_path / "other")
    write_lines(other_run / "data/test.zh-vi.vi.raw", ["khác"] * 100)
    assert "another test set" in call_failing_cli("report", finished_run, other_run, output_flag)
