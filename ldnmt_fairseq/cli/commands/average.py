"""`ldnmt average`."""

from argparse import Namespace
from functools import partial
from pathlib import Path

from ldnmt_fairseq.cli.parser import Subparsers, add_command_parser
from ldnmt_fairseq.utils.overwriting import OutputFile


def register_command(subparsers: Subparsers) -> None:
    example = "checkpoints/checkpoint2?.pt --out mean.pt"
    parser = add_command_parser(subparsers, "average", _run_command, example)
    parser.add_argument("checkpoints", type=Path, nargs="+", metavar="CHECKPOINT")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="output checkpoint")


def _run_command(args: Namespace) -> None:
    """Average the weights of checkpoints from one run."""
    from ldnmt_fairseq.artifacts.checkpoint import write_checkpoint
    from ldnmt_fairseq.pipeline.averaging import build_averaged_checkpoint, is_averaged_checkpoint

    output = OutputFile(
        args.out, "average", partial(is_averaged_checkpoint, inputs=args.checkpoints)
    )
    output.require_replaceable(args.checkpoints)
    with output.write() as staging_path:
        write_checkpoint(build_averaged_checkpoint(args.checkpoints), staging_path)
