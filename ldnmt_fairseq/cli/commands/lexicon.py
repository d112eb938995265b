"""`ldnmt lexicon`."""

from argparse import Namespace
from itertools import chain

from ldnmt_fairseq.cli.argument_types import parse_positive_integer
from ldnmt_fairseq.cli.options import (
    add_encoding_option,
    add_language_options,
    add_lexicon_option,
    add_similarity_threshold_option,
    add_train_or_alt_options,
    read_training_pairs,
    require_default_encoding,
)
from ldnmt_fairseq.cli.output import print_lines
from ldnmt_fairseq.cli.parser import Subparsers, add_command_parser, is_option_given
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.lexicon.aligned_corpus import AlignedCorpus
from ldnmt_fairseq.lexicon.lexicon import Lexicon, group_targets_by_source
from ldnmt_fairseq.lexicon.lexicon_io import (
    format_lexicon,
    read_lexicons,
    validate_and_merge_lexicons,
)
from ldnmt_fairseq.lexicon.transliteration import Transliterator
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.text.word_segmentation import segment_lines


def register_command(subparsers: Subparsers) -> None:
    example = "--src zh --tgt vi --train data/train > lexicon.tsv"
    parser = add_command_parser(subparsers, "lexicon", _run_command, example)
    add_language_options(parser)
    add_train_or_alt_options(parser, "corpus to align: P.SRC and P.TGT, or a file of two columns")
    add_lexicon_option(parser)
    add_encoding_option(parser)
    parser.add_argument(
        "--min-links",
        type=parse_positive_integer,
        default=2,
        metavar="N",
        help="minimum number of alignment links of an induced entry (default: %(default)s)",
    )
    add_similarity_threshold_option(parser)


def _run_command(args: Namespace) -> None:
    """Print a lexicon as TSV: source, target, probability, links and orthographic similarity."""
    if args.alt and not args.lexicon:
        require_default_encoding(args, "--alt")
    pairs = read_training_pairs(args, args.tgt)
    if not (pairs or args.lexicon):
        raise InputError("give --train or --alt, with at least one pair, or --lexicon")
    if not pairs and is_option_given(args, "min_links"):
        raise InputError("--min-links filters induced entries, so it needs --train or --alt")
    user_lexicons = read_lexicons(args.lexicon, args.src, args.tgt, args.encoding)
    source_language, target_language = get_language(args.src), get_language(args.tgt)
    if pairs:
        sources = segment_lines(source_language, (source for source, _ in pairs))
        targets = segment_lines(target_language, (target for _, target in pairs))
        user_entries = validate_and_merge_lexicons(user_lexicons, args.src, sources)
        lexicon = AlignedCorpus(sources, targets, user_entries).lexicon
    else:
        entries = chain.from_iterable(user_lexicons.values())
        lexicon = Lexicon(user_entries=group_targets_by_source(entries))
    transliterator = Transliterator(source_language, target_language)
    print_lines(format_lexicon(lexicon, transliterator, args.min_links, args.threshold or 0))
