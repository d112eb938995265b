"""What `ldnmt run` and `train` keep, replace and export, and how they end on a signal."""

import json
import os
import shutil
import signal
import subprocess
import time

import pytest
from torch.testing import assert_close

from ldnmt_fairseq.artifacts.checkpoint import read_checkpoint
from ldnmt_fairseq.pipeline.dev_scorer import DevScorer
from ldnmt_fairseq.utils.filesystem import lock_directory
from tests.helpers.cli import call_cli, call_failing_cli
from tests.helpers.commands import run_command
from tests.helpers.corpora import copy_corpus
from tests.helpers.paths import BIN_DIRECTORY
from tests.helpers.pipeline import build_prepare_arguments, build_size_flags, prepare_data

FLAGS = [
    *build_size_flags(16, 1),
    *("--max-update=4", "--save-interval-updates=2", "--warmup-updates=1", "--lenpen-scale=1"),
    *("--best-checkpoint-metric=loss", "--store-ema", "--max-tokens=512"),
]


@pytest.fixture(scope="module")
def corpus(sample_corpus, tmp_path_factory):
    return copy_corpus(sample_corpus, tmp_path_factory.mktemp("corpus"), train=200, dev=4, test=4)


@pytest.fixture(scope="module")
def finished_run(corpus, tmp_path_factory):
    directory = tmp_path_factory.mktemp("finished")
    run_command("ldnmt", *build_run_arguments(corpus, directory))
    return directory


@pytest.fixture
def run_directory(finished_run, tmp_path):
    """A copy of `finished_run` without its modification times."""
    return shutil.copytree(finished_run, tmp_path / "run", copy_function=shutil.copyfile)


def build_run_arguments(corpus, directory, *flags):
    return ["run", *build_prepare_arguments(corpus, directory)[1:], "--", *FLAGS, *flags]


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def test_export_selects_ema_weights_of_lowest_loss(finished_run):
    last = read_checkpoint(finished_run / "checkpoints/checkpoint_last.pt")
    points = map(json.loads, (finished_run / "model/validation.jsonl").read_text().splitlines())
    assert next(points)["nll_loss"] > next(points)["nll_loss"]
    model = read_checkpoint(finished_run / "model/model.pt")
    assert_close(model["model"], last["extra_state"]["ema"])
    assert model["cfg"]["model"]["lenpen_scale"] == 1


@pytest.mark.parametrize("flag", ["--max-update=1", "--max-update=9", "--reset-optimizer"])
def test_model_without_checkpoints_is_kept(run_directory, flag):
    shutil.rmtree(run_directory / "checkpoints")
    expected = read_files(run_directory / "model")
    assert "is kept" in call_failing_cli("train", run_directory, "--", *FLAGS, flag)
    assert "up to date" in call_cli("train", run_directory, "--", *reversed(FLAGS)).stderr
    assert read_files(run_directory / "model") == expected


def test_model_is_not_replaced_by_worse_one(run_directory, monkeypatch):
    monkeypatch.setattr(DevScorer, "score_model", lambda *_: 50.0)
    expected = read_files(run_directory / "model")
    result = call_cli("train", run_directory, "--", *FLAGS, "--log-interval=7")
    assert "its dev bleu is 50.00" in result.stderr
    assert read_files(run_directory / "model") == expected
    assert (run_directory / "test.hyp").exists()


def test_export_keeps_user_files_and_removes_stale_hypotheses(run_directory):
    for name in ("model/README", "dev.hyp"):
        (run_directory / name).write_text("user")
    assert "wrote" in call_cli("train", run_directory, "--", *FLAGS, "--log-interval=7").stderr
    assert (run_directory / "model/README").read_text() == "user"
    outputs = {path.name: path.read_text() for path in run_directory.glob("*.hyp*")}
    assert outputs == {"dev.hyp.1.bak": "user"}


def test_hypotheses_of_another_model_are_not_reported(corpus, run_directory):
    report = ["report", run_directory, "--out", run_directory / "report.html"]
    call_cli(*report)
    expected = (run_directory / "test.hyp").read_bytes()
    (run_directory / "test.hyp").write_text("stale\n" * 4)
    assert "not the output of the current model" in call_failing_cli(*report)
    call_cli(*build_run_arguments(corpus, run_directory))
    assert (run_directory / "test.hyp").read_bytes() == expected
    (run_directory / "model/model.pt").write_bytes(b"another model")
    assert "not the output of the current model" in call_failing_cli(*report)


def test_run_without_output_record_is_reported(run_directory):
    (run_directory / "outputs.json").unlink()
    call_cli("report", run_directory, "--out", run_directory / "report.html")
    assert str(run_directory) in (run_directory / "report.html").read_text()


def test_damaged_training_record_is_named(run_directory):
    (run_directory / "model/training.json").write_text('{"flags": 3}')
    assert "training.json is damaged" in call_failing_cli("train", run_directory)


def test_prepare_on_two_corpora_replaces_only_its_files(corpus, run_directory):
    for name in ("model", "checkpoints"):
        shutil.rmtree(run_directory / name)
    (run_directory / "data/test.zh").write_text("user")
    splits = [f"--train={corpus}/train", f"--train={corpus}/test", f"--dev={corpus}/dev"]
    options = ["--src=zh", "--tgt=vi", "--system=transformer", f"--out={run_directory}"]
    assert "204 train" in call_cli("prepare", *options, *splits).stderr
    assert [path.name for path in run_directory.rglob("test.*")] == ["test.zh"]


@pytest.mark.parametrize(
    ("send_signal", "number"), [(os.kill, signal.SIGTERM), (os.killpg, signal.SIGINT)]
)
def test_signal_ends_training_without_traceback(corpus, tmp_path, send_signal, number):
    prepare_data(corpus, tmp_path)
    command = [BIN_DIRECTORY / "ldnmt", "train", tmp_path, "--", *FLAGS, "--max-update=9999"]
    with subprocess.Popen(
        command,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        start_new_session=True,
        # A shell starts background jobs with SIGINT ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not (tmp_path / "checkpoints/.lock").exists():
            assert process.poll() is None
            time.sleep(0.02)
        send_signal(process.pid, number)
        # The pipe closes only when fairseq-train has ended too.
        _, stderr = process.communicate(timeout=60)
    with lock_directory(tmp_path), lock_directory(tmp_path / "checkpoints"):
        assert (process.returncode, b"Traceback" in stderr) == (128 + number, False)
