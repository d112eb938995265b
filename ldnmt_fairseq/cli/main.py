"""The entry point of `ldnmt`."""

import argparse
import logging
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from ldnmt_fairseq.cli.parser import StrictArgumentParser
from ldnmt_fairseq.errors import InputError, format_suggestion
from ldnmt_fairseq.utils.flags import format_flag
from ldnmt_fairseq.utils.parallel import raise_gc_thresholds

# The modules of `cli.commands`, in the order of the help text.
_COMMAND_NAMES = """run prepare train export average sample translate score copied report
    lexicon tag chunks chunker study""".split()
# A shell reports termination by a signal as this offset plus the signal number.
_SIGNAL_STATUS_OFFSET = 128


def build_parser() -> argparse.ArgumentParser:
    """Build the parser of `ldnmt`, with one subparser per command."""
    parser = StrictArgumentParser(
        prog="ldnmt",
        description="Train and use a translation model for a small parallel corpus.",
        epilog="Start with `ldnmt run --help`.",
    )
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name in _COMMAND_NAMES:
        import_module(f"ldnmt_fairseq.cli.commands.{name}").register_command(subparsers)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status.

    Args:
        argv: The arguments, if a host program is the caller. The default is the command line.
    """
    args = _parse_arguments(sys.argv[1:] if argv is None else list(argv))
    args.is_main_program = argv is None
    # Must precede the import of fairseq, which would set the root logger to INFO.
    logging.basicConfig(format="ldnmt: %(message)s", level=logging.WARNING)
    logging.getLogger("ldnmt_fairseq").setLevel(logging.INFO)
    raise_gc_thresholds()
    try:
        with _exit_on_sigterm():
            args.handler(args)
    except BrokenPipeError:
        # The reader, such as `head`, closed the pipe. The flush at exit would raise again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (InputError, OSError) as error:
        print(f"ldnmt: error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return _SIGNAL_STATUS_OFFSET + signal.SIGINT
    return 0


def _parse_arguments(arguments: list[str]) -> argparse.Namespace:
    separator_index = arguments.index("--") if "--" in arguments else len(arguments)
    parser = build_parser()
    args, unrecognized = parser.parse_known_args(arguments[:separator_index])
    if unrecognized:
        known_flags = [format_flag(name) for name in vars(args)]
        suggestion = format_suggestion(unrecognized[0].partition("=")[0], known_flags)
        parser.error(f"unrecognized arguments: {' '.join(unrecognized)}.{suggestion}")
    fairseq_flags = arguments[separator_index + 1 :]
    if "fairseq_flags" in args:
        args.fairseq_flags = fairseq_flags
    elif fairseq_flags:
        parser.error("only `run` and `train` take fairseq flags after --")
    return args


@contextmanager
def _exit_on_sigterm() -> Iterator[None]:
    """Unwind the stack on SIGTERM, so that child processes exit and staged files are deleted."""
    previous_handler = signal.signal(
        signal.SIGTERM, lambda number, _: sys.exit(_SIGNAL_STATUS_OFFSET + number)
    )
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous_handler)
