"""`ldnmt run`."""

from argparse import Namespace

from ldnmt_fairseq.artifacts.run_directory import RunDirectory
from ldnmt_fairseq.cli.commands.prepare import EXAMPLE, add_prepare_options, prepare_and_lock_run
from ldnmt_fairseq.cli.commands.score import print_scores
from ldnmt_fairseq.cli.commands.train import add_training_options, build_user_flags
from ldnmt_fairseq.cli.parser import Subparsers, add_command_parser
from ldnmt_fairseq.compat.allocator import retain_freed_memory
from ldnmt_fairseq.utils.flags import split_flag_values


def register_command(subparsers: Subparsers) -> None:
    parser = add_command_parser(subparsers, "run", _run_command, f"{EXAMPLE} [-- FAIRSEQ FLAGS]")
    add_prepare_options(parser)
    add_training_options(parser)


def _run_command(args: Namespace) -> None:
    """Prepare, train, translate and score. Repeat the command to resume after an interruption."""
    split = "test" if args.test or args.alt else "valid"
    user_flags = build_user_flags(args)
    device = "cpu" if "--cpu" in user_flags else None
    precision = split_flag_values(user_flags).get("--precision", "auto")
    with prepare_and_lock_run(args):
        from ldnmt_fairseq.pipeline.evaluate import translate_held_out_split
        from ldnmt_fairseq.pipeline.train import train_model

        retain_freed_memory()
        run = RunDirectory(args.out)
        train_model(run, user_flags)
        reference_path, hypothesis_paths = translate_held_out_split(run, split, device, precision)
        print_scores(args.tgt, [reference_path], hypothesis_paths)
