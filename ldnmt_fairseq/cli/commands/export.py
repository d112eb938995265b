"""`ldnmt export`."""

from argparse import Namespace
from pathlib import Path

from ldnmt_fairseq.cli.parser import Subparsers, add_command_parser


def register_command(subparsers: Subparsers) -> None:
    example = "checkpoints/checkpoint_best.pt --data runs/mine/data --out my-model"
    parser = add_command_parser(subparsers, "export", _run_command, example)
    parser.add_argument(
        "checkpoints", type=Path, nargs="+", metavar="CHECKPOINT", help="several are averaged"
    )
    parser.add_argument(
        "--data",
        type=Path,
        required=True,
        metavar="DIR",
        help="the data directory of `ldnmt prepare` that fairseq-train read",
    )
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="MODEL",
        help="output model directory, or with --stock the output checkpoint",
    )
    group = parser.add_mutually_exclusive_group()
    group.add_argument(
        "--no-tune",
        action="store_true",
        help="do not tune search options, such as --lenpen-scale, on the dev set",
    )
    group.add_argument(
        "--stock",
        action="store_true",
        help="write a checkpoint of fairseq's --arch transformer, for ct2-fairseq-converter",
    )


def _run_command(args: Namespace) -> None:
    """Make a model directory from checkpoints of fairseq-train."""
    from ldnmt_fairseq.compat.fairseq_patches import suppress_dependency_warnings
    from ldnmt_fairseq.pipeline import export_checkpoints

    if args.stock:
        suppress_dependency_warnings()
        export_checkpoints.export_stock_checkpoint(args.checkpoints, args.data, args.out)
    else:
        export_checkpoints.export_model_directory(
            args.checkpoints, args.data, args.out, tune=not args.no_tune
        )
