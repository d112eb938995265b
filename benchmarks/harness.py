"""Shared flags, subprocess timing and Markdown table output."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import torch

from ldnmt_fairseq.pipeline.system_config import PLUGIN_DIRECTORY

DATA_DIRECTORY = Path(os.environ.get("LDNMT_DATA", "../shared/data"))
HAS_CUDA = torch.cuda.is_available()
USER_DIR_FLAGS = ["--user-dir", str(PLUGIN_DIRECTORY)]
PLUGIN_TASK_FLAGS = [*USER_DIR_FLAGS, "--task", "tagged_translation"]
STOCK_TASK_FLAGS = ["--task", "translation", *["--fp16"] * HAS_CUDA]
# With any other multiple, stock fairseq drops sentences.
BATCH_MULTIPLE_FLAG = "--required-batch-size-multiple=1"


class ProcessResult(NamedTuple):
    log: str
    seconds: float
    peak_gigabytes: float
    """The maximum RSS of the process or a child. On Linux, it is at least the caller's RSS."""


def run_module(module: str, *arguments: object) -> ProcessResult:
    """Time `python -m module arguments`. If it fails, exit with its log."""
    command = [sys.executable, "-m", module, *map(str, arguments)]
    with tempfile.TemporaryFile("w+", encoding="utf-8") as log_file:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=log_file, stderr=subprocess.STDOUT)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, status
        log_file.seek(0)
        log = log_file.read()
    if status:
        sys.exit(f"{' '.join(command)}\n{log}")
    return ProcessResult(log, seconds, usage.ru_maxrss / 2**20)


def print_header(*titles: str) -> None:
    print()
    print_row(*titles)
    print_row("---", *["---:"] * (len(titles) - 1))


def print_row(*cells: str | float) -> None:
    print("|", " | ".join(map(_format_cell, cells)), "|", flush=True)


def _format_cell(cell: str | float) -> str:
    return cell if isinstance(cell, str) else f"{cell:,.{2 if cell < 1000 else 0}f}"
