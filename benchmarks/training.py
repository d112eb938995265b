"""Training throughput with and without the plugin, for the same data, model size and schedule."""

import json
import re
import statistics
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.harness import (
    BATCH_MULTIPLE_FLAG,
    HAS_CUDA,
    PLUGIN_TASK_FLAGS,
    STOCK_TASK_FLAGS,
    print_header,
    print_row,
    run_module,
)
from ldnmt_fairseq.artifacts.checkpoint import read_checkpoint
from ldnmt_fairseq.artifacts.directories import MODEL_FILENAME

_STOCK_TRAINING_FLAGS = [*STOCK_TASK_FLAGS, "--arch=transformer", "--optimizer=adam"]
_PLUGIN_TRAINING_FLAGS = [*PLUGIN_TASK_FLAGS, "--arch=tagged_transformer", "--optimizer=fused_adam"]
_SHARED_FLAGS = (
    "--encoder-normalize-before --decoder-normalize-before --share-decoder-input-output-embed "
    "--criterion label_smoothed_cross_entropy --label-smoothing 0.1 --dropout 0.2 --lr 0.0005 "
    "--adam-betas (0.9,0.98) --clip-norm 1 --max-tokens 2048 --log-format json "
    f"--no-epoch-checkpoints {BATCH_MULTIPLE_FLAG}"
).split()
_SIZE_OPTIONS = ("layers", "embed_dim", "ffn_embed_dim", "attention_heads")
_LOG_INTERVAL_COUNT = 4


def _train_same_size_model(
    baseline_run: Path, flags: Sequence[str], update_count: int, save_directory: Path
) -> str:
    """Train a model with the size and the data of `baseline_run`, and return the log."""
    config = read_checkpoint(baseline_run / "model" / MODEL_FILENAME)["cfg"]["model"]
    size_flags = [
        f"--{stack}-{name}".replace("_", "-")
        + f"={config[f'{stack}_{name}'] or config[f'encoder_{name}']}"
        for stack in ("encoder", "decoder")
        for name in _SIZE_OPTIONS
    ]
    schedule_flags = [
        f"--max-update={update_count}",
        f"--log-interval={max(update_count // _LOG_INTERVAL_COUNT, 1)}",
    ]
    flags = [*flags, *_SHARED_FLAGS, *size_flags, *schedule_flags, f"--save-dir={save_directory}"]
    return run_module("fairseq_cli.train", baseline_run / "data", *flags).log


def compare_training(
    baseline_run: Path, update_count: int, round_count: int, work_directory: Path
) -> None:
    """Print each system's median throughput and dev loss."""
    systems = {"stock fairseq": _STOCK_TRAINING_FLAGS, "ldnmt": _PLUGIN_TRAINING_FLAGS}
    if not HAS_CUDA:
        systems["ldnmt without bf16"] = [*_PLUGIN_TRAINING_FLAGS, "--precision=fp32"]
    logs = [
        [
            _train_same_size_model(
                baseline_run, flags, update_count, work_directory / f"{name} {index}"
            )
            for name, flags in systems.items()
        ]
        for index in range(round_count)
    ]
    medians = np.median([list(map(_parse_log, round_logs)) for round_logs in logs], axis=0)
    print_header("training", "target tokens/s", "speedup", f"dev loss at update {update_count}")
    for name, (throughput, loss) in zip(systems, medians, strict=True):
        print_row(name, throughput, throughput / medians[0, 0], loss)


def _parse_log(log: str) -> tuple[float, float]:
    """Return the throughput after the first log interval (warm-up), and the final dev loss."""
    records = [json.loads(line) for line in re.findall(r"train_inner\W+(\{.*\})", log)]
    throughput = statistics.harmonic_mean(float(record["wps"]) for record in records[1:])
    return throughput, float(re.findall(r'"valid_nll_loss": "([\d.]+)"', log)[-1])
