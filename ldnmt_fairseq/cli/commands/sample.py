"""`ldnmt sample`."""

from argparse import Namespace
from pathlib import Path

from ldnmt_fairseq.cli.parser import Subparsers, add_command_parser
from ldnmt_fairseq.corpus.synthetic import write_sample_corpus


def register_command(subparsers: Subparsers) -> None:
    parser = add_command_parser(subparsers, "sample", _run_command, "data")
    parser.add_argument(
        "out", type=Path, metavar="DIR", help="output directory for {train,dev,test}.{zh,vi}"
    )


def _run_command(args: Namespace) -> None:
    """Write a small synthetic Chinese-Vietnamese corpus for trying out the other commands."""
    write_sample_corpus(args.out)
