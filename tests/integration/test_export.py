"""`ldnmt export`, on checkpoints of fairseq-train."""

import json
import shutil

import ctranslate2
import pytest
import torch
from fairseq import checkpoint_utils
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch.testing import assert_close

from ldnmt_fairseq import Translator
from ldnmt_fairseq.artifacts.checkpoint import read_checkpoint, write_checkpoint
from ldnmt_fairseq.compat.fairseq_patches import allow_checkpoint_types_temporarily
from ldnmt_fairseq.data.directory import DatasetDirectory
from ldnmt_fairseq.data.vocabulary import PAD
from ldnmt_fairseq.models.loading import restore_model
from tests.helpers import models
from tests.helpers.cli import call_cli, call_failing_cli
from tests.helpers.commands import run_command
from tests.helpers.paths import FORMAT1_DIRECTORY
from tests.helpers.pipeline import PLUGIN_FLAGS, run_fairseq_train
from tests.helpers.tensors import TOLERANCES
from tests.helpers.text import read_lines


@pytest.fixture(scope="module")
def save_directory(sample_data, tmp_path_factory):
    """The checkpoints and the TensorBoard logs of a post-norm model with unequal stacks."""
    path = tmp_path_factory.mktemp("checkpoints")
    flags = "--max-update=10 --save-interval-updates=5 --decoder-layers=2 --decoder-embed-dim=32"
    flags = [*flags.split(), "--precision=fp32", f"--tensorboard-logdir={path / 'logs'}"]
    run_fairseq_train(sample_data, path, *flags, arch="tagged_transformer_paper")
    return path


def test_tensorboard_logs_have_each_validation(save_directory):
    events = EventAccumulator(str(save_directory / "logs/valid")).Reload()
    assert [event.step for event in events.Scalars("loss")] == [5, 10]


def test_export_averages_checkpoints(save_directory, sample_data, tmp_path):
    paths = sorted(save_directory.glob("checkpoint_1_*.pt"))
    call_cli("export", *paths, "--data", sample_data, "--out", tmp_path, "--no-tune")
    first, second = (read_checkpoint(path)["model"] for path in paths)
    exported = read_checkpoint(tmp_path / "model.pt")
    assert_close(exported["model"], {key: (first[key] + second[key]) / 2 for key in first})
    assert exported["cfg"]["task"]["data"] == "."
    assert "last_optimizer_state" not in exported
    assert (tmp_path / "validation.jsonl").exists()


def test_export_replaces_only_earlier_export_that_is_not_better(
    sample_model, sample_model_data, sample_corpus, tmp_path
):
    def build_arguments(checkpoint_path, output_path, *flags):
        return "export", checkpoint_path, "--data", sample_model_data, "--out", output_path, *flags

    good_path, bad_path, output = sample_model / "model.pt", tmp_path / "bad.pt", tmp_path / "model"
    checkpoint = read_checkpoint(good_path)
    checkpoint["model"]["encoder.embedding.words.weight"].zero_()
    write_checkpoint(checkpoint, bad_path)

    call_cli(*build_arguments(bad_path, output, "--no-tune"))
    (output / "notes.txt").write_text("mine")
    call_cli(*build_arguments(good_path, output))
    assert "kept" in call_failing_cli(*build_arguments(bad_path, output, "--no-tune"))
    assert "overwrite the input" in call_failing_cli(*build_arguments(output / "model.pt", output))
    assert (output / "notes.txt").read_text() == "mine"
    assert json.loads((output / "training.json").read_text())["dev_bleu"] > 90
    sources = read_lines(sample_corpus / "test.zh")[:5]
    assert Translator(output).translate(sources) == Translator(sample_model).translate(sources)

    trained_model = shutil.copytree(sample_model, tmp_path / "trained")
    assert "of `ldnmt train`" in call_failing_cli(*build_arguments(good_path, trained_model))
    assert "did not write" in call_failing_cli(*build_arguments(good_path, tmp_path))
    assert "not a known output" in call_failing_cli(
        *build_arguments(good_path, bad_path, "--stock")
    )


def test_export_rejects_checkpoint_of_other_data(sample_data, tmp_path):
    path = FORMAT1_DIRECTORY / "systems/paper/model.pt"
    message = call_failing_cli("export", path, "--data", sample_data, "--out", tmp_path / "model")
    assert f"{path}: the checkpoint was trained with other dictionaries" in message
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("post_norm", [False, True])
def test_stock_checkpoint_has_same_logits(
    save_directory, sample_data, sample_model, tmp_path, post_norm
):
    path, data = sample_model / "model.pt", sample_model
    if post_norm:
        path, data = save_directory / "checkpoint_last.pt", sample_data
    for _ in range(2):  # the second call replaces the first one's output
        call_cli("export", path, "--data", data, "--out", tmp_path / "stock.pt", "--stock")
    plugin_model = restore_model(read_checkpoint(path), DatasetDirectory(data), "fp32")
    with allow_checkpoint_types_temporarily():
        (stock_model,), _ = checkpoint_utils.load_model_ensemble(
            [str(tmp_path / "stock.pt")], {"data": str(data)}
        )
    assert type(stock_model).__module__.startswith("fairseq.")
    for batch in (models.build_batch(3), models.build_batch(50)):
        with torch.no_grad():
            logits = [
                model.eval()(**batch["net_input"])[0][batch["target"] != PAD]
                for model in (plugin_model, stock_model)
            ]
        assert_close(*logits, **TOLERANCES)


def test_ctranslate2_translates_with_stock_checkpoint(sample_model, sample_corpus, tmp_path):
    stock_path, output = tmp_path / "stock.pt", tmp_path / "ct2"
    call_cli(
        "export", sample_model / "model.pt", "--data", sample_model, "--out", stock_path, "--stock"
    )
    flags = ["--model_path", stock_path, "--data_dir", sample_model, "--output_dir", output]
    run_command("ct2-fairseq-converter", *flags, "--user_dir", PLUGIN_FLAGS[1])
    sources = read_lines(sample_corpus / "test.zh")[:10]
    processor = DatasetDirectory(sample_model).text_processor
    subwords = [
        processor.tokenize_source(processor.annotate_line(source, {}), []).subwords
        for source in sources
    ]
    results = ctranslate2.Translator(str(output)).translate_batch(subwords, beam_size=1)
    translations = [processor.decode(" ".join(result.hypotheses[0])) for result in results]
    assert translations == Translator(sample_model, beam=1, precision="fp32").translate(sources)


@pytest.mark.parametrize(
    ("system", "reason"),
    [
        ("best", "its architecture is lexical_transformer"),
        ("pos-tags", "it reads the source factors pos"),
    ],
)
def test_stock_export_states_unsupported_feature(system, reason, tmp_path):
    model = FORMAT1_DIRECTORY / "systems" / system
    arguments = model / "model.pt", "--data", model, "--out", tmp_path / "stock.pt", "--stock"
    assert reason in call_failing_cli("export", *arguments)
    assert not any(tmp_path.iterdir())
