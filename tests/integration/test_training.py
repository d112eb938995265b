"""`fairseq-train` with the plugin, and `ldnmt train`."""

import json
import shutil

import pytest
import sacrebleu
import torch
from torch.testing import assert_close

from ldnmt_fairseq.artifacts.checkpoint import read_checkpoint
from tests.helpers.cli import call_cli
from tests.helpers.commands import run_command, run_failing_command
from tests.helpers.corpora import copy_corpus, prepare_cognate_corpus
from tests.helpers.pipeline import (
    PLUGIN_FLAGS,
    TASK_FLAGS,
    build_size_flags,
    generate_translations,
    prepare_data,
    run_fairseq_train,
    train_run,
)
from tests.helpers.text import read_lines, write_lines


def load_weights(path):
    return read_checkpoint(path / "checkpoint_last.pt" if path.is_dir() else path)["model"]


def test_stock_task_trains_on_prepared_data(sample_data, tmp_path):
    stock_task_flags = [*PLUGIN_FLAGS, "--task", "translation"]
    flags = [
        "--optimizer=adam",
        "--max-update=2",
        "--eval-bleu",
        '--eval-bleu-args={"max_len_b":5}',
    ]
    run_fairseq_train(
        sample_data, tmp_path, *flags, task_flags=stock_task_flags, arch="transformer"
    )
    # The checkpoint holds a Namespace and NumPy arrays, which torch loads only if they are listed.
    checkpoint_path = tmp_path / "checkpoint_last.pt"
    assert len(generate_translations(sample_data, checkpoint_path, "--max-len-b=5")) == 100


@pytest.mark.parametrize(
    "batch_flag", ["--max-tokens=512", "--max-tokens=20000"], ids=["within epoch", "across epochs"]
)
def test_resumed_training_equals_uninterrupted(sample_data, tmp_path, batch_flag):
    flags = [batch_flag, "--dropout=0.3", "--word-dropout=0.1", "--subword-dropout=0.3"]
    run_fairseq_train(sample_data, tmp_path / "uninterrupted", *flags, "--max-update=4")
    run_fairseq_train(sample_data, tmp_path / "resumed", *flags, "--max-update=2")
    initial_weights = load_weights(tmp_path / "resumed")
    run_fairseq_train(sample_data, tmp_path / "resumed", *flags, "--max-update=4")
    expected = load_weights(tmp_path / "uninterrupted")
    assert_close(load_weights(tmp_path / "resumed"), expected, rtol=0, atol=0)
    assert not any(map(torch.equal, initial_weights.values(), expected.values(), strict=True))


def test_fused_criterion_and_optimizer_equal_stock(sample_data, tmp_path):
    flags = ["--max-update=10", "--log-interval=1", "--precision=fp32", "--weight-decay=0.1"]
    flags += ["--adam-betas=(0.9,0.98)", "--adam-eps=1e-12"]
    fused = run_fairseq_train(sample_data, tmp_path / "fused", *flags)
    stock = run_fairseq_train(
        sample_data, tmp_path / "stock", *flags, "--report-accuracy", "--optimizer=adam"
    )
    assert "criterion: FusedCrossEntropy" in fused.stdout
    assert "criterion: LabelSmoothedCrossEntropyCriterion" in stock.stdout
    for key in ("loss", "nll_loss", "gnorm"):
        actual, expected = (
            [float(step[key]) for step in result.parse_log("train_inner")]
            for result in (fused, stock)
        )
        assert len(actual) == 10
        assert actual == pytest.approx(expected, abs=0.002)


def test_early_stopping_state_survives_resume(sample_data, tmp_path):
    # The dev loss never improves, so the fourth validation is the last.
    flags = ["--lr=0", "--patience=3", "--save-interval-updates=1"]
    run_fairseq_train(sample_data, tmp_path, *flags, "--max-update=3")
    resumed = run_fairseq_train(sample_data, tmp_path, *flags, "--max-update=20")
    assert [log["valid_num_updates"] for log in resumed.parse_log("valid")] == ["4"]


def test_validation_scores_detokenized_text_against_raw_references(
    sample_corpus, sample_model, sample_model_data, tmp_path
):
    data_directory = shutil.copytree(sample_model_data, tmp_path / "data")
    reference_path = data_directory / "valid.zh-vi.vi.raw"
    reference_path.write_text(reference_path.read_text().replace("mua", "Ωμέγα"))
    model_flags = [
        "--encoder-embed-dim=64",
        "--encoder-ffn-embed-dim=128",
        "--arch=tagged_transformer",
    ]
    start_flags = ["--finetune-from-model", sample_model / "model.pt", "--lr=0", "--max-update=1"]
    flags = ["--optimizer=adam", "--max-tokens=300", "--log-format=json", f"--save-dir={tmp_path}"]
    flags += ["--precision=fp32", '--eval-bleu-args={"beam": 4}']
    metric_flags = ["--best-checkpoint-metric=chrf", "--maximize-best-checkpoint-metric"]
    (log,) = run_command(
        "fairseq-train",
        data_directory,
        *TASK_FLAGS,
        *model_flags,
        *start_flags,
        *flags,
        *metric_flags,
    ).parse_log("valid")
    flags = ["--input", sample_corpus / "dev.zh", "--precision=fp32", "--beam=4"]
    hypotheses = call_cli("translate", sample_model, *flags).stdout
    metric_inputs = hypotheses.splitlines(), [read_lines(reference_path)]
    assert float(log["valid_bleu"]) == round(sacrebleu.corpus_bleu(*metric_inputs).score, 2) < 99
    assert float(log["valid_chrf"]) == round(sacrebleu.corpus_chrf(*metric_inputs).score, 2)


def test_validation_truncates_oversized_line_for_loss(sample_corpus, tmp_path):
    corpus = shutil.copytree(sample_corpus, tmp_path / "corpus")
    for side, separator in (("zh", ""), ("vi", " ")):
        write_lines(
            corpus / f"dev.{side}", [separator.join(read_lines(corpus / f"dev.{side}") * 2)]
        )
    prepare_data(corpus, tmp_path)
    (log,) = run_fairseq_train(
        tmp_path / "data", tmp_path, "--max-update=1", "--eval-bleu"
    ).parse_log("valid")
    assert (float(log["valid_wpb"]), "valid_bleu" in log) == (1024, True)


def test_epoch_includes_pairs_over_max_tokens(sample_data, tmp_path):
    flags = ["--train-subset=test", "--max-tokens=16", "--max-epoch=1", "--disable-validation"]
    result = run_fairseq_train(sample_data, tmp_path, *flags, "--log-interval=1")
    assert sum(float(step["bsz"]) for step in result.parse_log("train_inner")) == 100


def test_training_warns_if_it_ends_during_warmup(sample_data, finished_run, tmp_path):
    flags = ["--lr-scheduler=inverse_sqrt", "--warmup-updates=4000", "--max-update=3"]
    log = run_fairseq_train(sample_data, tmp_path, *flags).stdout
    assert "ends after 3 updates, inside its warm-up of 4000" in log
    assert "inside its warm-up" not in (finished_run / "run.log").read_text()


@pytest.mark.parametrize("system", ["transformer", "pos-tags"])
def test_hydra_trains_from_packaged_configs(sample_corpus, tmp_path, system):
    corpus = copy_corpus(sample_corpus, tmp_path / "corpus", train=200, dev=4, test=4)
    prepare_data(corpus, tmp_path, f"--system={system}")
    run_command(
        "fairseq-hydra-train",
        "--config-dir=configs",
        "--config-name=base",
        f"system={system}",
        f"task.data={tmp_path / 'data'}",
        f"checkpoint.save_dir={tmp_path}",
        f"hydra.run.dir={tmp_path}",
        "optimization.max_update=2",
        "+model.encoder_embed_dim=16",
    )
    checkpoint = read_checkpoint(tmp_path / "checkpoint_best.pt")
    assert checkpoint["optimizer_history"][-1]["num_updates"] == 2
    assert ("encoder.embedding.tags.of_pos.weight" in checkpoint["model"]) == (system == "pos-tags")
    assert checkpoint["model"]["decoder.norm.weight"].shape == (16,)


def test_average_and_export_compute_mean_of_checkpoints(sample_data, finished_run, tmp_path):
    run_fairseq_train(sample_data, tmp_path, "--max-update=2", "--save-interval-updates=1")
    paths = sorted(tmp_path.glob("checkpoint_1_?.pt"))
    call_cli("average", *paths, "--out", tmp_path / "mean.pt")
    first, second = map(load_weights, paths)
    assert_close(load_weights(tmp_path / "mean.pt"), {k: (first[k] + second[k]) / 2 for k in first})

    averaged_names = json.loads((finished_run / "model/training.json").read_text())["checkpoints"]
    paths = [finished_run / "checkpoints" / name for name in averaged_names]
    call_cli("average", *paths, "--out", tmp_path / "expected.pt")
    assert_close(
        load_weights(finished_run / "model/model.pt"), load_weights(tmp_path / "expected.pt")
    )


def test_train_skips_finished_run(finished_run):
    flags = json.loads((finished_run / "model/training.json").read_text())["flags"]
    result = train_run(finished_run, *flags)
    assert (result.stdout, "up to date" in result.stderr) == ("", True)


def test_train_flags_replace_optimizer_scheduler_and_architecture(short_dev_data, tmp_path):
    shutil.copytree(short_dev_data, tmp_path / "data")
    flags = ["--optimizer", "sgd", "--lr-scheduler=fixed", "--arch=transformer", "--max-update=2"]
    log = train_run(tmp_path, *flags, *build_size_flags(8, 1)).stdout
    assert "model: TransformerModel" in log
    assert call_cli("translate", tmp_path / "model", stdin="他\n她\n").stdout.count("\n") == 2


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--method=pos-tags", "was prepared for system transformer"),
        ("--bf16", "use --precision bf16"),
        ("--source-lang=fr", "is for zh-vi, not fr-vi"),
    ],
)
def test_fairseq_train_rejects_incompatible_flag(sample_data, tmp_path, flag, message):
    flags = ["--arch=tagged_transformer", "--optimizer=adam", "--max-tokens=99", flag]
    assert message in run_failing_command(
        "fairseq-train", sample_data, *TASK_FLAGS, *flags, "--save-dir", tmp_path
    )


def test_similarity_model_rejects_criterion_without_auxiliary_loss(tmp_path):
    data_directory = prepare_cognate_corpus(tmp_path / "run") / "data"
    flags = ["--arch=similarity_transformer", "--max-tokens=99", f"--save-dir={tmp_path}"]
    flags += ["--criterion=label_smoothed_cross_entropy", "--report-accuracy", "--optimizer=adam"]
    assert "set --beta 0" in run_failing_command(
        "fairseq-train", data_directory, *TASK_FLAGS, *flags
    )
