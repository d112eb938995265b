"""`ldnmt tag`."""

import sys
from argparse import Namespace
from pathlib import Path

from ldnmt_fairseq.cli.options import (
    add_encoding_option,
    add_language_options,
    add_lexicon_option,
    add_train_or_alt_options,
    read_training_pairs,
    require_default_encoding,
)
from ldnmt_fairseq.cli.output import format_table, print_json_lines, print_lines
from ldnmt_fairseq.cli.parser import Subparsers, add_command_parser
from ldnmt_fairseq.corpus.parallel_corpus import read_aligned_files
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.modifiers.block_aligner import BlockPair
from ldnmt_fairseq.modifiers.formatter import format_tagged_pairs
from ldnmt_fairseq.modifiers.tagging import TaggedPair, recognition_rates, tag_pairs


def register_command(subparsers: Subparsers) -> None:
    example = "--src zh --tgt vi train.zh train.vi --view"
    parser = add_command_parser(subparsers, "tag", _run_command, example)
    parser.add_argument("files", type=Path, nargs="*", metavar="SRC TGT", help="line-aligned text")
    add_language_options(parser)
    add_train_or_alt_options(
        parser, "additional corpus for verification; without SRC and TGT, the corpus to tag"
    )
    add_lexicon_option(parser)
    add_encoding_option(parser)
    parser.add_argument(
        "--no-verify", action="store_true", help="keep all blocks whose POS tags mirror each other"
    )
    parser.add_argument("--tagged", action="store_true", help="the text to tag is word/TAG tokens")
    parser.add_argument("--view", action="store_true", help="print readable text, not JSON Lines")


def _run_command(args: Namespace) -> None:
    """Find the Chinese and Vietnamese modifier blocks that mirror each other."""
    _validate_options(args)
    training_pairs = read_training_pairs(args, args.tgt)
    if len(args.files) == 2:
        pairs = read_aligned_files(args.files[0], args.files[1], args.src, args.tgt, args.encoding)
    elif training_pairs and not args.files:
        pairs, training_pairs = training_pairs, []
    else:
        raise InputError("give the two files SRC and TGT, or --train or --alt")
    tagged_pairs = tag_pairs(
        [source for source, _ in pairs],
        [target for _, target in pairs],
        args.src,
        args.tgt,
        verify=not args.no_verify,
        lexicons=args.lexicon,
        train=training_pairs,
        tagged=args.tagged,
        encoding=args.encoding,
    )
    if args.view:
        print_lines(format_tagged_pairs(tagged_pairs))
    else:
        print_json_lines(map(_serialize_tagged_pair, tagged_pairs))
    rates = recognition_rates(tagged_pairs)
    print(format_table(f"% in {len(tagged_pairs):,} pairs", rates.items()), file=sys.stderr)


def _validate_options(args: Namespace) -> None:
    if args.no_verify and (args.lexicon or (args.files and (args.train or args.alt))):
        flag = "--lexicon" if args.lexicon else "--train" if args.train else "--alt"
        raise InputError(f"{flag} has no effect with --no-verify; remove one of them")
    if args.alt and not args.files:
        if args.tagged:
            raise InputError("--tagged requires word/TAG tokens, but --alt is raw text")
        if not args.lexicon:
            require_default_encoding(args, "--alt")


def _serialize_tagged_pair(pair: TaggedPair) -> dict[str, object]:
    return {
        "blocks": list(map(_serialize_block_pair, pair.blocks)),
        "rejected": list(map(_serialize_block_pair, pair.rejected)),
    }


def _serialize_block_pair(block_pair: BlockPair) -> dict[str, object]:
    record: dict[str, object] = {"kind": block_pair.source.kind}
    for side, block in (("src", block_pair.source), ("tgt", block_pair.target)):
        record |= {side: block.words, f"{side}_tags": block.tags}
    return record | {"verified": block_pair.verified}
