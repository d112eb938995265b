"""`ldnmt train`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ldnmt_fairseq.artifacts.run_directory import RunDirectory
from ldnmt_fairseq.cli.argument_types import parse_positive_number
from ldnmt_fairseq.cli.parser import Subparsers, add_command_parser
from ldnmt_fairseq.compat.allocator import retain_freed_memory
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.utils.filesystem import lock_directory
from ldnmt_fairseq.utils.flags import split_flag_values


def register_command(subparsers: Subparsers) -> None:
    example = "runs/zh-vi -- --max-update 5000 --dropout 0.3"
    parser = add_command_parser(subparsers, "train", _run_command, example)
    parser.add_argument("out", type=Path, metavar="DIR", help="the --out of `ldnmt prepare`")
    add_training_options(parser)


def add_training_options(parser: ArgumentParser) -> None:
    """Add `--minutes`, and accept fairseq flags after `--`."""
    parser.add_argument(
        "--minutes",
        type=parse_positive_number,
        metavar="N",
        help="time budget of the training (default: a number of updates based on the corpus size)",
    )
    parser.set_defaults(fairseq_flags=[])


def build_user_flags(args: Namespace) -> list[str]:
    """Return the flags after `--`, and `--minutes` as a fairseq flag."""
    if not args.minutes:
        return args.fairseq_flags
    if "--stop-time-hours" in split_flag_values(args.fairseq_flags):
        raise InputError("--minutes and --stop-time-hours set the same limit; give only one")
    return ["--stop-time-hours", f"{args.minutes / 60:.6g}", *args.fairseq_flags]


def _run_command(args: Namespace) -> None:
    """Run fairseq-train on DIR/data, with any flags after --, and export DIR/model."""
    run = RunDirectory(args.out)
    if not run.has_prepared_data():
        raise InputError(f"{args.out} contains no prepared data; `ldnmt prepare --out` writes it")
    user_flags = build_user_flags(args)
    with lock_directory(run.path):
        from ldnmt_fairseq.pipeline.train import train_model

        retain_freed_memory()
        train_model(run, user_flags)
