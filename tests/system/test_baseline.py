"""Convergence of the Transformer baseline on the sample corpus."""

import shlex

import pytest
import sacrebleu

from tests.helpers.cli import call_cli
from tests.helpers.commands import run_command
from tests.helpers.pipeline import build_prepare_arguments, prepare_data, train_run
from tests.helpers.text import join_lines, read_lines


def test_run_learns_sample_and_prints_command_and_score(sample_corpus, tmp_path):
    run_directory = tmp_path / "bản dịch thử"
    _, *options = build_prepare_arguments(sample_corpus, run_directory)
    flags = "--encoder-embed-dim=96 --encoder-ffn-embed-dim=192 --dropout=0.1 --lr=0.004 "
    flags += "--max-tokens=768 --optimizer=muon --warmup-updates=50 --max-update=450"
    log = run_command("ldnmt", "run", *options, "--", *flags.split()).stdout
    hypotheses = read_lines(run_directory / "test.hyp")
    references = read_lines(sample_corpus / "test.vi")
    bleu = sacrebleu.corpus_bleu(hypotheses, [references]).score
    assert bleu > 90
    assert f"{bleu:.2f}" in log
    assert shlex.split(log.splitlines()[0])[:2] == ["fairseq-train", f"{run_directory}/data"]


@pytest.mark.parametrize("system_flag", ["--preset=paper", "--system=pos-tags"])
def test_train_learns_vietnamese_to_chinese(sample_corpus, tmp_path, system_flag):
    prepare_data(sample_corpus, tmp_path, system_flag, src="vi", tgt="zh")
    model_flags = ["--encoder-embed-dim=64", "--encoder-layers=1", "--decoder-layers=1"]
    schedule_flags = ["--batch-size=32", "--max-epoch=4", "--warmup-updates=50", "--dropout=0"]
    schedule_flags += ["--lr=0.005", "--optimizer=muon", "--lenpen-scale=1"]
    log = train_run(tmp_path, *model_flags, *schedule_flags).stdout
    assert "--max-update 252" in log  # 4 epochs of 2,000 pairs: the decay ends with the run
    sources = read_lines(sample_corpus / "test.vi")
    output = call_cli("translate", tmp_path / "model", stdin=join_lines(sources))
    pairs = zip(output.stdout.splitlines(), read_lines(sample_corpus / "test.zh"), strict=True)
    exact_matches = [hypothesis for hypothesis, reference in pairs if hypothesis == reference]
    assert len(exact_matches) > 50
    assert any("，" in line for line in exact_matches)
