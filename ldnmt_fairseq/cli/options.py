"""The options that several commands have in common, and the readers of the files that they name."""

import argparse
import codecs
from collections.abc import Iterable, Sequence
from pathlib import Path

from ldnmt_fairseq.chunks.aligner import ChunkAligner, read_function_words
from ldnmt_fairseq.cli.argument_types import parse_encoding, parse_fraction, parse_language_code
from ldnmt_fairseq.corpus.alt import read_alt
from ldnmt_fairseq.corpus.parallel_corpus import SentencePair, read_corpus
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.lexicon.lexicon import LexiconEntry

type OptionContainer = argparse._ActionsContainer
"""A parser or one of its argument groups."""


def add_language_options(parser: OptionContainer) -> None:
    """Add `--src` and `--tgt`."""
    parser.add_argument(
        "--src", type=parse_language_code, required=True, help="source language code, such as zh"
    )
    parser.add_argument(
        "--tgt", type=parse_language_code, required=True, help="target language code, such as vi"
    )


def add_encoding_option(parser: OptionContainer) -> None:
    """Add `--encoding`."""
    parser.add_argument(
        "--encoding",
        type=parse_encoding,
        default="utf-8",
        help="character encoding of the input files (default: %(default)s)",
    )


def add_normalization_options(parser: OptionContainer) -> None:
    """Add `--lowercase` and `--normalize`, which apply to scoring."""
    parser.add_argument("--lowercase", action="store_true", help="ignore case in BLEU and chrF")
    parser.add_argument(
        "--normalize", action="store_true", help="ignore spelling variants, such as hoà for hòa"
    )


def add_hypothesis_options(parser: OptionContainer) -> None:
    """Add the hypothesis files, `--lang`, `--json` and `--encoding`."""
    parser.add_argument(
        "hypotheses", type=Path, nargs="+", metavar="HYP", help="translations of one system"
    )
    parser.add_argument(
        "--lang",
        type=parse_language_code,
        required=True,
        help="language code of the files, such as vi",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object per file")
    add_encoding_option(parser)


def add_train_option(parser: OptionContainer, description: str) -> None:
    """Add the repeatable option `--train`, whose corpora are concatenated."""
    parser.add_argument(
        "--train",
        type=Path,
        action="append",
        default=[],
        metavar="P",
        help=f"{description}; may be repeated",
    )


def add_train_or_alt_options(parser: OptionContainer, description: str) -> None:
    """Add `--train` and its alternative `--alt`."""
    group = parser.add_mutually_exclusive_group()
    add_train_option(group, description)
    group.add_argument("--alt", type=Path, metavar="DIR", help="use ALT's training set as --train")


def add_lexicon_option(parser: OptionContainer) -> None:
    """Add the repeatable option `--lexicon`."""
    parser.add_argument(
        "--lexicon",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="bilingual lexicon, merged with the induced one; may be repeated",
    )


def add_similarity_threshold_option(parser: OptionContainer) -> None:
    """Add `--threshold`, the minimum orthographic similarity."""
    parser.add_argument(
        "--threshold",
        type=parse_fraction,
        metavar="X",
        help="minimum orthographic similarity of a word pair, from 0 to 1 (default: no minimum)",
    )


def add_chunker_options(parser: OptionContainer) -> None:
    """Add `--chunker` and `--function-words`."""
    parser.add_argument(
        "--chunker", type=Path, metavar="DIR", help="the --out of `ldnmt chunker`, if one was given"
    )
    parser.add_argument(
        "--function-words",
        type=Path,
        metavar="FILE",
        help="words of either language that start a chunk; required unless the source is French",
    )


def require_default_encoding(args: argparse.Namespace, input_description: str) -> None:
    """Reject `--encoding`, for a command whose only input is always UTF-8."""
    if not codecs.lookup(args.encoding).name.startswith("utf-8"):
        raise InputError(
            f"--encoding {args.encoding} has no effect: the files of {input_description} are "
            "always UTF-8; remove it"
        )


def read_corpora(
    paths: Iterable[Path], args: argparse.Namespace, tgt: str, factor_names: Sequence[str] = ()
) -> list[SentencePair]:
    """Concatenate the corpora at `paths`, in the source language and encoding of `args`."""
    return [
        pair
        for path in paths
        for pair in read_corpus(path, args.src, tgt, factor_names, args.encoding)
    ]


def read_training_pairs(args: argparse.Namespace, tgt: str) -> list[tuple[str, str]]:
    """Return the source and target text of `--train` or `--alt`."""
    if args.alt:
        pairs = read_alt(args.alt, args.src, tgt)[0]
    else:
        pairs = read_corpora(args.train, args, tgt)
    return [(pair.source, pair.target) for pair in pairs]


def build_chunk_aligner(
    args: argparse.Namespace, lexicons: dict[Path, list[LexiconEntry]]
) -> ChunkAligner:
    """Build the aligner that the options of `add_chunker_options` describe."""
    function_words = frozenset[str]()
    if args.function_words:
        function_words = read_function_words(args.function_words, args.src, args.encoding)
    return ChunkAligner(args.src, args.tgt, lexicons, function_words, args.chunker)
