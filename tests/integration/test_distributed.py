"""fairseq's distributed training, with two CPU ranks on the loopback interface."""

import socket
from concurrent.futures import ThreadPoolExecutor

from torch.testing import assert_close

from ldnmt_fairseq.artifacts.checkpoint import read_checkpoint
from tests.helpers.pipeline import run_fairseq_train

TRAINING_FLAGS = ["--cpu", "--dropout=0", "--precision=fp32", "--disable-validation"]
TRAINING_FLAGS += ["--optimizer=muon", "--adam-eps=1e-4"]
TRAINING_FLAGS += ["--lr-scheduler=timed_decay", "--total-num-update=9"]


def train_on_two_ranks(data_directory, save_directory, *flags):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"tcp://127.0.0.1:{server.getsockname()[1]}"
    flags = [*flags, f"--distributed-init-method={address}", "--distributed-world-size=2"]
    flags += ["--distributed-no-spawn", "--distributed-backend=gloo", "--ddp-backend=legacy_ddp"]

    def train_rank(rank):
        return run_fairseq_train(
            data_directory, save_directory, *flags, f"--distributed-rank={rank}"
        )

    with ThreadPoolExecutor() as pool:
        list(pool.map(train_rank, range(2)))


def test_resumed_two_rank_training_equals_gradient_accumulation(sample_data, tmp_path):
    run_fairseq_train(
        sample_data, tmp_path / "one", *TRAINING_FLAGS, "--max-update=4", "--update-freq=2"
    )
    for update_count in (2, 4):
        train_on_two_ranks(
            sample_data, tmp_path / "two", *TRAINING_FLAGS, f"--max-update={update_count}"
        )
    accumulated, distributed = (
        read_checkpoint(tmp_path / name / "checkpoint_last.pt") for name in ("one", "two")
    )
    assert distributed["cfg"]["distributed_training"]["distributed_world_size"] == 2
    assert_close(distributed["model"], accumulated["model"], atol=2e-4, rtol=0)
