"""`ldnmt chunker`."""

import logging
from argparse import Namespace
from pathlib import Path

from ldnmt_fairseq.chunks.crf_chunker import (
    evaluate_chunker,
    get_default_chunker_directory,
    train_chunker,
)
from ldnmt_fairseq.chunks.treebank import read_treebank
from ldnmt_fairseq.cli.options import add_encoding_option
from ldnmt_fairseq.cli.output import format_table
from ldnmt_fairseq.cli.parser import Subparsers, add_command_parser
from ldnmt_fairseq.errors import InputError

logger = logging.getLogger(__name__)

_HELD_OUT_INTERVAL = 10


def register_command(subparsers: Subparsers) -> None:
    parser = add_command_parser(subparsers, "chunker", _run_command, "sequoia.mrg")
    parser.add_argument("treebank", type=Path, help="bracketed trees with French Treebank labels")
    parser.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="output directory (default: the one that `ldnmt chunks` reads without --chunker)",
    )
    add_encoding_option(parser)


def _run_command(args: Namespace) -> None:
    """Train the French tagger and chunker on a treebank, and score them on every tenth tree."""
    sentences = read_treebank(args.treebank, args.encoding)
    if len(sentences) < _HELD_OUT_INTERVAL:
        raise InputError(
            f"{args.treebank} has {len(sentences)} trees; training requires at least "
            f"{_HELD_OUT_INTERVAL}"
        )
    held_out_slice = slice(_HELD_OUT_INTERVAL - 1, None, _HELD_OUT_INTERVAL)
    held_out_sentences = sentences[held_out_slice]
    del sentences[held_out_slice]
    output_directory = args.out or get_default_chunker_directory()
    scores = evaluate_chunker(train_chunker(sentences, output_directory), held_out_sentences)
    print(format_table("%", [(f"{len(held_out_sentences)} held-out trees", scores)]))
    logger.info("wrote %s", output_directory)
