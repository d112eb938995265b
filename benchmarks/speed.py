"""Compare the plugin's speed with stock fairseq and CTranslate2, and measure how commands scale.

The systems run in alternation, and each figure is the median over the rounds. Use an idle machine,
and compare figures only within one invocation.
"""

import argparse
import tempfile
from pathlib import Path

import torch

from benchmarks.decoding import compare_decoding, compare_translators
from benchmarks.harness import DATA_DIRECTORY, HAS_CUDA, run_module
from benchmarks.scaling import measure_scaling, measure_startup
from benchmarks.training import compare_training

_BENCHMARK_NAMES = ("training", "decoding", "translators", "starts", "sizes")
_RUNS_DIRECTORY = Path("runs/benchmark")


def _train_default_runs() -> list[Path]:
    """Train the missing runs. An untrained model's output length would distort the timings."""
    baseline, template = _RUNS_DIRECTORY / "baseline", _RUNS_DIRECTORY / "template"
    data_flags = [
        f"--{split}={DATA_DIRECTORY / 'alt' / split}" for split in ("train", "dev", "test")
    ]
    for run, options, update_count in (
        (baseline, ["--system=transformer"], 3000),
        (template, ["--system=template", f"--start-from={baseline / 'model'}"], 300),
    ):
        if not (run / "model").exists():
            print(f"training {run} for this and later invocations", flush=True)
            flags = ["--src=zh", "--tgt=vi", *data_flags, *options, f"--out={run}"]
            run_module("ldnmt_fairseq", "run", *flags, "--", f"--max-update={update_count}")
    return [baseline, template]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--run",
        type=Path,
        nargs="+",
        help="a finished zh-vi `ldnmt run --system transformer` with a test set, then runs to "
        f"compare with it (default: two in {_RUNS_DIRECTORY}, "
        "trained on $LDNMT_DATA/alt if missing)",
    )
    parser.add_argument(
        "--parts",
        nargs="+",
        choices=_BENCHMARK_NAMES,
        default=_BENCHMARK_NAMES,
        help="default: all",
    )
    parser.add_argument("--updates", type=int, default=200, help="updates per timed training")
    parser.add_argument("--rounds", type=int, default=3, help="measurements per system")
    args = parser.parse_args()
    runs = args.run or _train_default_runs()
    device = torch.cuda.get_device_name() if HAS_CUDA else f"{torch.get_num_threads()} CPU threads"
    print(f"{device}, torch {torch.__version__}")
    with tempfile.TemporaryDirectory() as directory:
        work_directory = Path(directory)
        if "training" in args.parts:
            compare_training(runs[0], args.updates, args.rounds, work_directory)
        if "decoding" in args.parts:
            compare_decoding(runs[0], args.rounds, work_directory)
        if "translators" in args.parts:
            compare_translators(runs, args.rounds)
        if "starts" in args.parts:
            measure_startup(work_directory)
        if "sizes" in args.parts:
            measure_scaling(runs[0] / "model", work_directory)


if __name__ == "__main__":
    main()
