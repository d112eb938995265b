"""Source factors, on a synthetic task that requires them."""

import shutil

import pytest

from ldnmt_fairseq import Translator
from tests.helpers.cli import call_cli, call_failing_cli
from tests.helpers.commands import run_command, run_failing_command
from tests.helpers.corpora import FACTOR_FLAGS, FACTOR_NAMES, write_factor_corpus
from tests.helpers.pipeline import (
    TASK_FLAGS,
    build_size_flags,
    generate_translations,
    prepare_data,
    run_fairseq_train,
    train_run,
)
from tests.helpers.text import count_exact_matches, join_lines, read_lines, write_lines

TRAINING_FLAGS = [*build_size_flags(48, 1), "--dropout=0", "--max-update=500", "--lr=0.005"]
TRAINING_FLAGS += ["--max-tokens=400", "--lr-scheduler=polynomial_decay", "--warmup-updates=50"]
TRAINING_FLAGS += ["--total-num-update=500"]


def count_correct_translations(run_directory):
    checkpoint_path = run_directory / "checkpoints/checkpoint_last.pt"
    hypotheses = generate_translations(run_directory / "data", checkpoint_path)
    return count_exact_matches(hypotheses, read_lines(run_directory / "test.yy"))


@pytest.fixture(scope="module")
def trained_run(tmp_path_factory):
    directory = write_factor_corpus(tmp_path_factory.mktemp("factors"))
    prepare_data(directory, directory, *FACTOR_FLAGS, src="xx", tgt="yy")
    train_run(directory, *TRAINING_FLAGS, "--word-dropout=0")
    return directory


def test_additive_factors_are_learned(trained_run):
    assert count_correct_translations(trained_run) >= 95


@pytest.mark.parametrize(("shuffled", "expected"), [(False, range(95, 101)), (True, range(6))])
def test_concatenated_factors_are_learned_unless_shuffled(tmp_path, shuffled, expected):
    prepare_data(
        write_factor_corpus(tmp_path, shuffled), tmp_path, *FACTOR_FLAGS, src="xx", tgt="yy"
    )
    concat_flags = ["--tag-mode=concat", "--tag-embed-dim=8"]
    run_fairseq_train(tmp_path / "data", tmp_path / "checkpoints", *TRAINING_FLAGS, *concat_flags)
    assert count_correct_translations(tmp_path) in expected


def test_factors_are_learned_from_fairseq_preprocess_output(tmp_path):
    corpus, data_directory = write_factor_corpus(tmp_path), tmp_path / "data"
    for split in ("train", "dev", "test"):
        source = corpus / f"{split}.xx"
        write_lines(source, (line.replace("mo", "m@@ o") for line in read_lines(source)))
    split_names = {"train": "train", "dev": "valid", "test": "test"}
    prefix_flags = [f"--{name}pref={corpus / split}" for split, name in split_names.items()]
    run_command(
        "fairseq-preprocess", "-s", "xx", "-t", "yy", *prefix_flags, "--destdir", data_directory
    )
    for split, name in split_names.items():
        for factor in FACTOR_NAMES:
            shutil.copy(
                corpus / f"{split}.xx.{factor}", data_directory / f"{name}.xx-yy.xx.{factor}.tags"
            )
    flags = [*TRAINING_FLAGS, "--validate-interval=99", "--eval-bleu"]
    result = run_fairseq_train(data_directory, tmp_path / "checkpoints", *flags)
    assert float(result.parse_log("valid")[-1]["valid_bleu"]) > 80
    assert count_correct_translations(tmp_path) >= 80


def test_factors_apply_in_every_interface(trained_run):
    sources = read_lines(trained_run / "test.xx")
    tags = {name: read_lines(trained_run / f"test.xx.{name}") for name in FACTOR_NAMES}
    expected = Translator(trained_run / "model", precision="fp32").translate(sources, tags)
    assert len(set(expected)) > 50
    factor_flags = [f"--tags={factor}={trained_run}/test.xx.{factor}" for factor in FACTOR_NAMES]
    command = ["translate", trained_run / "model", "--precision=fp32", *factor_flags]
    assert call_cli(*command, stdin=join_lines(sources)).stdout == join_lines(expected)

    model_flags = [*TASK_FLAGS, "--path", trained_run / "model/model.pt", "--precision=fp32"]
    stdin = join_lines(map(" ||| ".join, zip(sources, *tags.values(), strict=True)))
    for result in (
        run_command(
            "fairseq-interactive",
            trained_run / "model",
            *model_flags,
            "--buffer-size=50",
            stdin=stdin,
        ),
        run_command("fairseq-generate", trained_run / "data", *model_flags),
        run_command("fairseq-generate", trained_run / "data", *model_flags, "--print-alignment"),
    ):
        assert result.parse_field("D") == expected
        assert [line.replace("▁", "") for line in result.parse_field("S")] == sources


def test_translation_rejects_missing_factors(trained_run, tmp_path):
    assert "requires the tags case, number" in call_failing_cli("translate", trained_run / "model")
    model_flags = [*TASK_FLAGS, "--path", trained_run / "model/model.pt"]
    message = run_failing_command(
        "fairseq-interactive", trained_run / "model", *model_flags, stdin="ka mo\n"
    )
    assert "line 1: this model reads tags; write: words ||| case ||| number" in message
    data_directory = shutil.copytree(
        trained_run / "data", tmp_path / "data", ignore=shutil.ignore_patterns("*case*")
    )
    assert "source factor case" in run_failing_command(
        "fairseq-generate", data_directory, *model_flags
    )
