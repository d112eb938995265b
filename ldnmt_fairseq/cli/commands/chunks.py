"""`ldnmt chunks`."""

import logging
import os
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from ldnmt_fairseq.chunks.aligner import ChunkAligner, ChunkAlignment
from ldnmt_fairseq.chunks.formatter import format_chunk_alignments
from ldnmt_fairseq.chunks.metrics import read_gold_links, score_chunks
from ldnmt_fairseq.cli.argument_types import parse_positive_integer
from ldnmt_fairseq.cli.options import (
    add_chunker_options,
    add_encoding_option,
    add_language_options,
    add_lexicon_option,
    build_chunk_aligner,
)
from ldnmt_fairseq.cli.output import format_table, print_json_lines, print_lines
from ldnmt_fairseq.cli.parser import Subparsers, add_command_parser, is_option_given
from ldnmt_fairseq.corpus.parallel_corpus import read_aligned_files
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.lexicon.lexicon_io import read_lexicons
from ldnmt_fairseq.utils.overwriting import replace_with_backup, require_distinct_from_inputs
from ldnmt_fairseq.utils.text_io import write_lines

logger = logging.getLogger(__name__)

type _TextPairs = Sequence[tuple[str, str]]

_EVALUATED_THRESHOLDS = range(1, 7)


def register_command(subparsers: Subparsers) -> None:
    example = "--src fr --tgt vi --lexicon words.tsv train.fr train.vi --view"
    parser = add_command_parser(subparsers, "chunks", _run_command, example)
    parser.add_argument("source", type=Path, metavar="SRC", help="source text")
    parser.add_argument("target", type=Path, metavar="TGT", help="line-aligned target text")
    add_language_options(parser)
    add_lexicon_option(parser)
    parser.add_argument(
        "--threshold",
        type=parse_positive_integer,
        default=2,
        metavar="N",
        help="merge chunks of fewer words with an adjacent chunk (default: %(default)s)",
    )
    parser.add_argument(
        "--align", action="store_true", help="also use word alignment (default without --lexicon)"
    )
    add_chunker_options(parser)
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--view", action="store_true", help="print readable text, not JSON Lines")
    group.add_argument("--out", metavar="P", help="write the chunks to P.SRC and P.TGT instead")
    group.add_argument(
        "--gold", type=Path, metavar="FILE", help="score thresholds 1 to 6 against these gold links"
    )
    add_encoding_option(parser)


def _run_command(args: Namespace) -> None:
    """Split sentence pairs into aligned chunks."""
    if args.gold and is_option_given(args, "threshold"):
        raise InputError("--gold scores thresholds 1 to 6, so it takes no --threshold")
    if args.out and args.src == args.tgt:
        raise InputError(f"--out needs two file names, but --src and --tgt are both {args.src}")
    pairs = read_aligned_files(args.source, args.target, args.src, args.tgt, args.encoding)
    codes = (args.src, args.tgt) if args.out else ()
    output_paths = [Path(f"{args.out}.{code}") for code in codes]
    input_paths = [args.source, args.target, args.function_words, *args.lexicon]
    for path in output_paths:
        require_distinct_from_inputs(path, input_paths)
    lexicons = read_lexicons(args.lexicon, args.src, args.tgt, args.encoding)
    aligner = build_chunk_aligner(args, lexicons)
    logger.info("chunker: %s", aligner.chunker.name)
    if args.gold:
        _print_gold_scores(args, aligner, pairs)
        return
    results = aligner.align_pairs(pairs, [args.threshold], word_alignment=args.align)
    alignments = [alignment for (alignment,) in results]
    for side, path in enumerate(output_paths):
        chunks = (
            pair[side][slice(*spans[side])]
            for pair, alignment in zip(pairs, alignments, strict=True)
            for spans in alignment.pairs
        )
        with replace_with_backup(path) as staging_path:
            write_lines(staging_path, chunks)
    if args.view:
        use_color = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        print_lines(format_chunk_alignments(pairs, alignments, use_color=use_color))
    elif not output_paths:
        print_json_lines(_serialize_alignments(pairs, alignments, aligner.chunker.name))
    logger.info(
        "%d chunk pairs; %d of %d lines are unaligned",
        sum(len(alignment.pairs) for alignment in alignments),
        sum(not alignment.pairs for alignment in alignments),
        len(pairs),
    )


def _print_gold_scores(args: Namespace, aligner: ChunkAligner, pairs: _TextPairs) -> None:
    gold_links = read_gold_links(args.gold, pairs)
    results = aligner.align_pairs(
        pairs, _EVALUATED_THRESHOLDS, word_alignment=args.align, pair_indices=list(gold_links)
    )
    scores = (
        score_chunks(alignments, list(gold_links.values()))
        for alignments in zip(*results, strict=True)
    )
    print(format_table("threshold", zip(_EVALUATED_THRESHOLDS, scores, strict=True)))


def _serialize_alignments(
    pairs: _TextPairs, alignments: Sequence[ChunkAlignment], chunker_name: str
) -> Iterator[dict[str, object]]:
    for (source, target), alignment in zip(pairs, alignments, strict=True):
        aligned = [
            {
                "src": source[slice(*source_span)],
                "tgt": target[slice(*target_span)],
                "src_span": source_span,
                "tgt_span": target_span,
            }
            for source_span, target_span in alignment.pairs
        ]
        unaligned = [{"src": source[slice(*s)], "src_span": s} for s in alignment.unaligned]
        yield {"pairs": aligned, "unaligned": unaligned, "chunker": chunker_name}
