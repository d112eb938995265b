"""Training that is killed, started twice, reconfigured, time-limited or divergent."""

import json
import os
import shutil
import signal
import subprocess
import time

import pytest

from ldnmt_fairseq import Translator
from ldnmt_fairseq.artifacts.checkpoint import read_checkpoint
from ldnmt_fairseq.utils.filesystem import lock_directory
from tests.helpers.commands import execute_command, run_command, run_failing_command
from tests.helpers.paths import BIN_DIRECTORY
from tests.helpers.pipeline import TASK_FLAGS, build_size_flags
from tests.helpers.text import read_lines

TINY_MODEL_FLAGS = [
    *build_size_flags(16, 1),
    "--max-tokens=256",
    "--lenpen-scale=1",
    "--log-format=json",
]


@pytest.fixture
def prepared_run(short_dev_data, tmp_path):
    shutil.copytree(short_dev_data, tmp_path / "data")
    return tmp_path


def read_update_count(run_directory):
    checkpoint = read_checkpoint(run_directory / "checkpoints/checkpoint_last.pt")
    return checkpoint["optimizer_history"][-1]["num_updates"]


def test_train_holds_lock_and_resumes_after_kill(prepared_run):
    command = [
        "train",
        prepared_run,
        "--",
        *TINY_MODEL_FLAGS,
        "--max-update=40",
        "--save-interval-updates=10",
    ]
    process = subprocess.Popen(
        [BIN_DIRECTORY / "ldnmt", *command], start_new_session=True, stdout=subprocess.DEVNULL
    )
    while not (prepared_run / "checkpoints/checkpoint_last.pt").exists():
        assert process.poll() is None
        time.sleep(0.01)
    os.killpg(process.pid, signal.SIGSTOP)
    try:
        assert "is locked by another process" in run_failing_command("ldnmt", *command)
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    assert 0 < read_update_count(prepared_run) < 40
    assert "Loaded checkpoint" in run_command("ldnmt", *command).stdout
    records = map(json.loads, read_lines(prepared_run / "model/validation.jsonl"))
    assert [record["updates"] for record in records] == [10, 20, 30, 40]


def test_fairseq_train_rejects_locked_save_directory(prepared_run):
    flags = ["--arch=tagged_transformer", "--optimizer=adam", "--max-tokens=99"]
    with lock_directory(prepared_run):
        message = run_failing_command(
            "fairseq-train", prepared_run / "data", *TASK_FLAGS, *flags, "--save-dir", prepared_run
        )
    assert "is locked by another process" in message


def test_train_rejects_changed_flags_and_exports_without_retraining(finished_run, tmp_path):
    run_directory = shutil.copytree(finished_run, tmp_path / "run")
    command = ["ldnmt", "train", run_directory, "--"]
    command += json.loads((run_directory / "model/training.json").read_text())["flags"]
    assert "trained with another --dropout" in run_failing_command(*command, "--dropout=0.4")
    assert "updates already" in run_failing_command(*command, "--max-update=5")
    assert "Did you mean '--dropout'?" in run_failing_command(*command, "--dropuot=0.4")
    shutil.rmtree(run_directory / "model")
    assert "fairseq-train" not in run_command(*command).stdout
    assert Translator(run_directory / "model").translate(["他们已经买水果。"]) == [
        "Họ đã mua trái cây."
    ]


def test_train_time_limit_compresses_learning_rate_schedule(prepared_run):
    result = run_command(
        "ldnmt", "train", prepared_run, "--minutes=0.1", "--", *TINY_MODEL_FLAGS, "--log-interval=1"
    )
    learning_rates = [float(step["lr"]) for step in result.parse_log("train_inner")]
    assert "Stopping training due to cumulative_training_time" in result.stdout
    assert learning_rates[-1] < max(learning_rates) / 2
    assert max(learning_rates) > 0.001  # the warm-up of 600 updates was shortened


def test_fairseq_train_reports_nan_loss_and_keeps_checkpoint(prepared_run):
    flags = [
        "--arch=tagged_transformer",
        "--optimizer=sgd",
        "--save-dir",
        prepared_run / "checkpoints",
    ]
    command = ["fairseq-train", prepared_run / "data", *TASK_FLAGS, *TINY_MODEL_FLAGS, *flags]
    run_command(*command, "--lr=0.1", "--max-update=2")
    result = execute_command(*command, "--lr=1e38", "--reset-lr-scheduler", "--max-update=9")
    assert (result.exit_code, "Traceback" in result.stderr) == (1, False)
    assert "the loss is NaN" in result.stderr.splitlines()[-1]
    assert read_update_count(prepared_run) == 2
