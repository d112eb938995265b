"""Predicted modifier blocks: convergence, warm start and oracle isolation."""

import random
import shutil

import pytest

from ldnmt_fairseq import Translator
from ldnmt_fairseq.data.directory import DatasetDirectory
from ldnmt_fairseq.text.languages.chinese_dictionary import load_pos_dictionary
from tests.helpers.cli import call_failing_cli
from tests.helpers.commands import run_command, run_failing_command
from tests.helpers.pipeline import (
    TASK_FLAGS,
    build_convergence_flags,
    generate_translations,
    prepare_data,
    run_fairseq_train,
    train_run,
)
from tests.helpers.text import count_exact_matches, read_lines, write_lines

NOUNS = "bàn ghế nhà xe sách áo bút cửa sông núi đường chợ".split()
ADJECTIVES = [("漂亮", "đẹp"), ("便宜", "rẻ"), ("干净", "sạch")]
DEGREES = [("最", "nhất"), ("更", "hơn"), ("", "")]


@pytest.mark.parametrize(("shuffled", "expected"), [(False, range(90, 101)), (True, range(25))])
def test_modifier_system_learns_blocks_unless_shuffled(tmp_path, shuffled, expected):
    """No noun occurs twice, so only the lexicon covers the test set."""
    rng = random.Random(0)
    nouns = [word for word, tag in load_pos_dictionary().items() if tag == "n" and len(word) == 2]
    entries = [(noun, rng.choice(NOUNS)) for noun in rng.sample(nouns, 1120)]
    for split, split_entries in (
        ("train", entries[120:]),
        ("dev", entries[100:120]),
        ("test", entries[:100]),
    ):
        rows = [(*entry, *rng.choice(DEGREES), *rng.choice(ADJECTIVES)) for entry in split_entries]
        write_lines(tmp_path / f"{split}.zh", ("{2}{4}的{0}".format(*row) for row in rows))
        write_lines(tmp_path / f"{split}.vi", ("{1} {5} {3}".format(*row).strip() for row in rows))
    lexicon_rows = (f"{zh}\t{rng.choice(NOUNS) if shuffled else vi}" for zh, vi in entries)
    lexicon_path = write_lines(tmp_path / "lexicon.tsv", lexicon_rows)
    prepare_data(tmp_path, tmp_path, "--system=modifier-st", "--lexicon", lexicon_path)
    flags = [*build_convergence_flags(300), "--word-dropout=0.1"]
    run_fairseq_train(tmp_path / "data", tmp_path, *flags)
    hypotheses = generate_translations(tmp_path / "data", tmp_path / "checkpoint_last.pt")
    assert count_exact_matches(hypotheses, read_lines(tmp_path / "test.vi")) in expected


@pytest.fixture(scope="module")
def finetuned_run(sample_corpus, sample_model, tmp_path_factory):
    run_directory = tmp_path_factory.mktemp("finetuned")
    prepare_data(
        sample_corpus, run_directory, "--system=modifier-st", f"--start-from={sample_model}"
    )
    train_run(run_directory, "--max-update=120", "--max-tokens=768", "--warmup-updates=10")
    return run_directory


def test_warm_start_inherits_baseline_sizes_and_weights(sample_corpus, finetuned_run):
    """Without the baseline's weights, 120 updates would produce no exact match."""
    sources = read_lines(sample_corpus / "test.zh")
    hypotheses = Translator(finetuned_run / "model").translate(sources)
    assert count_exact_matches(hypotheses, read_lines(sample_corpus / "test.vi")) > 80
    assert str(finetuned_run).encode() not in (finetuned_run / "model/model.pt").read_bytes()


def test_warm_start_rejects_incompatible_baseline(
    sample_corpus, sample_model, finetuned_run, tmp_path
):
    flags = ["--arch=tagged_transformer", "--max-tokens=99", "--optimizer=adam"]
    flags += [f"--start-from={sample_model}", f"--save-dir={tmp_path}"]
    message = run_failing_command("fairseq-train", finetuned_run / "data", *TASK_FLAGS, *flags)
    assert "use the same architecture options" in message
    flags = [f"--train={sample_corpus}/train", f"--dev={sample_corpus}/dev", f"--out={tmp_path}"]
    message = call_failing_cli(
        "prepare", "--src=vi", "--tgt=zh", *flags, f"--start-from={sample_model}"
    )
    assert "is for zh-vi, not vi-zh" in message


def test_modifier_hints_follow_word_order_of_training_data(finetuned_run):
    text_processor = DatasetDirectory(finetuned_run / "model").text_processor
    example = text_processor.annotate_line(
        "他已经买最聪明的电脑。", {}
    )  # this block is not in the training data
    words = "|".join(word.text for word in example.words)
    assert words == "他|已经|买|đã|mua|最|聪明|的|电脑|máy tính|thông minh|nhất|。"
    assert "".join(example.factors["modifier"]) == "_dvRVdaanNAR_"
    assert [hint.mirrored for hint in example.hints] == [False, True]
    unannotated = text_processor.annotate_line("他是医生。", {})
    assert "".join(word.text for word in unannotated.words) == "他是医生。"
    assert "".join(unannotated.factors["modifier"]) == "____"


@pytest.mark.parametrize("system", ["modifier-st", "term-append"])
def test_references_reach_only_oracle_splits(
    sample_corpus, sample_model, finetuned_run, tmp_path, system
):
    corpus = shutil.copytree(sample_corpus, tmp_path / "corpus")
    flags = [f"--system={system}", f"--start-from={sample_model}", "--oracle"]
    prepare_data(corpus, tmp_path / "original", *flags)
    for split in ("dev", "test"):
        write_lines(corpus / f"{split}.vi", ["Ωμέγα khác hẳn"] * 100)
    prepare_data(corpus, tmp_path / "altered", *flags)
    changed = {
        file.name
        for file in (tmp_path / "original/data").glob("*.*")
        if file.read_bytes() != (tmp_path / "altered/data" / file.name).read_bytes()
    }
    non_oracle_files = {
        name for name in changed if "_oracle." not in name and ".zh-vi.vi." not in name
    }
    assert non_oracle_files == {"ldnmt.json"}
    assert "test_oracle.zh-vi.zh.bin" in changed
    if system == "modifier-st":
        model_flags = [*TASK_FLAGS, "--path", finetuned_run / "model/model.pt"]
        original, altered = (
            run_command("fairseq-generate", tmp_path / name / "data", *model_flags)
            for name in ("original", "altered")
        )
        assert original.parse_field("D") == altered.parse_field("D")
        result = run_command(
            "fairseq-generate", tmp_path / "original/data", *model_flags, "--gen-subset=test_oracle"
        )
        assert "ORACLE" in result.stdout + result.stderr
