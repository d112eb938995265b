"""`ldnmt prepare`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ldnmt_fairseq.annotators.base import AnnotatorOptions
from ldnmt_fairseq.annotators.template import BLOCKS
from ldnmt_fairseq.cli.argument_types import parse_positive_integer
from ldnmt_fairseq.cli.options import (
    add_chunker_options,
    add_encoding_option,
    add_language_options,
    add_lexicon_option,
    add_similarity_threshold_option,
    add_train_option,
    build_chunk_aligner,
    read_corpora,
    require_default_encoding,
)
from ldnmt_fairseq.cli.parser import Subparsers, add_command_parser
from ldnmt_fairseq.corpus.alt import read_alt
from ldnmt_fairseq.corpus.parallel_corpus import SentencePair
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.lexicon.lexicon_io import read_lexicons
from ldnmt_fairseq.pipeline.system_config import PRESETS, SYSTEMS, load_system
from ldnmt_fairseq.utils.filesystem import lock_directory
from ldnmt_fairseq.utils.text_io import read_lines

EXAMPLE = "--src zh --tgt vi --train data/train --dev data/dev --test data/test --out runs/zh-vi"


def register_command(subparsers: Subparsers) -> None:
    add_prepare_options(add_command_parser(subparsers, "prepare", _run_command, EXAMPLE))


def add_prepare_options(parser: ArgumentParser) -> None:
    """Add the options that `prepare_and_lock_run` reads."""
    _add_corpus_options(parser)
    _add_model_options(parser)
    _add_hint_options(parser)
    group = parser.add_argument_group("segments", "Aligned chunks, as `ldnmt chunks` finds them.")
    group.add_argument(
        "--add-segments", action="store_true", help="also train on segments of long sentence pairs"
    )
    add_chunker_options(group)


def _add_corpus_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(
        "corpus",
        "P is the prefix of two line-aligned files, P.SRC and P.TGT, or one file of two columns\n"
        "(.csv, otherwise tab-separated). Each file may be gzipped.",
    )
    add_language_options(group)
    add_train_option(group, "training set")
    group.add_argument("--dev", type=Path, metavar="P", help="dev set, for checkpoint selection")
    group.add_argument("--test", type=Path, metavar="P", help="test set, for the final scores")
    group.add_argument(
        "--alt", type=Path, metavar="DIR", help="all three sets from ALT (see recipes/get_alt.sh)"
    )
    group.add_argument(
        "--tags",
        action="append",
        default=[],
        metavar="NAME",
        help="source factor in P.SRC.NAME, one tag per space-separated word; may be repeated",
    )
    group.add_argument(
        "--back-translate",
        type=Path,
        nargs=2,
        metavar=("MODEL", "FILE"),
        help="also train on the target-language text in FILE, back-translated by MODEL",
    )
    add_encoding_option(group)


def _add_model_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("model")
    group.add_argument(
        "--system",
        default="best",
        help=f"{', '.join(SYSTEMS)}, or a .yaml file (default: %(default)s)",
    )
    group.add_argument(
        "--preset", default="tuned", help=f"{', '.join(PRESETS)} (default: %(default)s)"
    )
    for side in ("src", "tgt"):
        group.add_argument(
            f"--{side}-vocab-size",
            type=parse_positive_integer,
            metavar="N",
            help="number of subwords (default: by language, system and corpus), "
            "or of whole words with --preset paper (default: all)",
        )
    group.add_argument(
        "--start-from",
        type=Path,
        metavar="MODEL",
        help="warm-start from this model directory, with a sixth of the default updates",
    )
    group.add_argument("--out", type=Path, required=True, metavar="DIR", help="run directory")


def _add_hint_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(
        "hints", "For the systems that annotate the source with target words."
    )
    add_lexicon_option(group)
    group.add_argument(
        "--no-verify",
        action="store_true",
        help="also train on modifier blocks that match only by their POS tags",
    )
    group.add_argument(
        "--blocks", choices=BLOCKS, help="the modifier blocks that `template` tags (default: all)"
    )
    add_similarity_threshold_option(group)
    group.add_argument(
        "--oracle",
        action="store_true",
        help="also write dev and test sets with hints from their references, labeled oracle",
    )


def _run_command(args: Namespace) -> None:
    """Preprocess and binarize raw text into DIR/data, the input of fairseq-train."""
    with prepare_and_lock_run(args):
        pass


@contextmanager
def prepare_and_lock_run(args: Namespace) -> Iterator[None]:
    """Write `DIR/data`, and keep the run directory locked until the block ends."""
    system = load_system(args.system)
    splits = _read_splits(args)
    lexicons = read_lexicons(args.lexicon, args.src, args.tgt, args.encoding)
    if (args.chunker or args.function_words) and not args.add_segments:
        raise InputError("--chunker and --function-words are for --add-segments")
    aligner = build_chunk_aligner(args, lexicons) if args.add_segments else None
    from ldnmt_fairseq.pipeline.back_translation import BackTranslation
    from ldnmt_fairseq.pipeline.preparation_config import PreparationConfig
    from ldnmt_fairseq.pipeline.prepare import prepare_dataset

    back_translation = None
    if args.back_translate:
        model_directory, text_path = args.back_translate
        back_translation = BackTranslation(model_directory, read_lines(text_path, args.encoding))
    config = PreparationConfig(
        args.src,
        args.tgt,
        system,
        args.preset,
        args.src_vocab_size,
        args.tgt_vocab_size,
        AnnotatorOptions(
            lexicon=bool(lexicons) and not aligner,
            no_verify=args.no_verify,
            oracle=args.oracle,
            blocks=args.blocks,
            threshold=args.threshold,
        ),
        lexicons,
        args.start_from,
        aligner,
        back_translation,
    )
    with lock_directory(args.out):
        prepare_dataset(config, splits, args.out)
        yield


def _read_splits(args: Namespace) -> dict[str, list[SentencePair]]:
    paths_by_split = {
        "train": args.train,
        "valid": [args.dev] if args.dev else [],
        "test": [args.test] if args.test else [],
    }
    if args.alt:
        if any(paths_by_split.values()) or args.tags:
            raise InputError("--alt replaces --train, --dev and --test, and has no tags")
        if not (args.lexicon or args.function_words or args.back_translate):
            require_default_encoding(args, "--alt")
        return dict(zip(paths_by_split, read_alt(args.alt, args.src, args.tgt), strict=True))
    if not (args.train and args.dev):
        raise InputError("give --train and --dev, or --alt")
    return {
        split: read_corpora(paths, args, args.tgt, args.tags)
        for split, paths in paths_by_split.items()
        if paths
    }
