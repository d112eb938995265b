"""`ldnmt score`."""

import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import partial
from itertools import compress
from pathlib import Path

from ldnmt_fairseq.cli.argument_types import parse_range
from ldnmt_fairseq.cli.options import add_hypothesis_options, add_normalization_options
from ldnmt_fairseq.cli.output import print_file_results
from ldnmt_fairseq.cli.parser import Subparsers, add_command_parser
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.evaluation.hint_accuracy import read_hints
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.text.languages.base import extract_lexical_words
from ldnmt_fairseq.text.word_segmentation import segment_lines
from ldnmt_fairseq.utils.text_io import read_lines, require_same_length


def register_command(subparsers: Subparsers) -> None:
    example = "--lang vi --ref test.vi runs/*/test.hyp"
    parser = add_command_parser(subparsers, "score", _run_command, example)
    add_hypothesis_options(parser)
    parser.add_argument(
        "--ref",
        type=Path,
        action="append",
        required=True,
        help="reference translations; repeat it for multiple references",
    )
    add_normalization_options(parser)
    parser.add_argument(
        "--paired",
        action="store_true",
        help="add two-sided p-values against the first HYP, by approximate randomization",
    )
    parser.add_argument(
        "--words",
        type=parse_range,
        metavar="MIN-MAX",
        help="only the lines whose first reference has this many words, such as 1-20 or 21-",
    )
    parser.add_argument(
        "--closeness",
        type=parse_range,
        metavar="MIN-MAX",
        help="only the lines whose template has a fuzzy match score in [MIN, MAX), such as 0.5-",
    )
    parser.add_argument("--hints", type=Path, help="for --closeness: test.hints of a template run")


def _run_command(args: Namespace) -> None:
    """Score translations against references: BLEU, chrF, word BLEU and RIBES."""
    if args.paired and len(args.hypotheses) < 2:
        raise InputError("--paired compares systems with the first, so it needs two or more")
    if bool(args.closeness) != bool(args.hints):
        raise InputError("--closeness and --hints require each other")
    if args.is_main_program:
        # pyvi's CRF imports scikit-learn if it can, but never uses it. That doubles start-up time.
        sys.modules.setdefault("sklearn", None)  # type: ignore[arg-type]
    print_scores(
        args.lang,
        args.ref,
        args.hypotheses,
        as_json=args.json,
        encoding=args.encoding,
        build_line_mask=partial(_build_line_mask, args),
        lowercase=args.lowercase,
        normalize=args.normalize,
        paired=args.paired,
    )


def _build_line_mask(args: Namespace, references: list[str]) -> list[bool]:
    """Return for each line whether `--words` and `--closeness` select it."""
    line_mask = [True] * len(references)
    if args.words:
        min_length, max_length = args.words
        sentences = segment_lines(get_language(args.lang), references)
        lengths = (len(extract_lexical_words(sentence)) for sentence in sentences)
        line_mask = [min_length <= length <= max_length for length in lengths]
    if args.closeness:
        min_score, score_limit = args.closeness
        hints_by_line = read_hints(args.hints)
        require_same_length(args.hints, hints_by_line, args.ref[0], references)
        for index, hints in enumerate(hints_by_line):
            match_score = max((hint.closeness or 0 for hint in hints), default=0)
            line_mask[index] &= min_score <= match_score < score_limit
    return line_mask


def print_scores(
    language_code: str,
    reference_paths: Sequence[Path],
    hypothesis_paths: Sequence[Path],
    *,
    as_json: bool = False,
    encoding: str = "utf-8",
    build_line_mask: Callable[[list[str]], list[bool]] | None = None,
    **scoring_options: bool,
) -> None:
    """Print the scores of each hypothesis file, and the metric signatures.

    `build_line_mask` receives the first reference set, and selects the lines to score.
    """
    from ldnmt_fairseq.evaluation.metrics import METRIC_NAMES, SIGNIFICANCE_TEST, score_systems

    paths = [*reference_paths, *hypothesis_paths]
    texts = [read_lines(path, encoding) for path in paths]
    for path, lines in zip(paths, texts, strict=True):
        require_same_length(path, lines, paths[0], texts[0])
    if not texts[0]:
        raise InputError(f"{paths[0]} has no lines to score against")
    if build_line_mask is not None:
        line_mask = build_line_mask(texts[0])
        texts = [list(compress(lines, line_mask)) for lines in texts]
    line_count = len(texts[0])
    if not line_count:  # an empty range is a result, not an error
        if as_json:
            empty_rows = [dict.fromkeys(METRIC_NAMES)] * len(hypothesis_paths)
            print_file_results(hypothesis_paths, empty_rows, as_json, lines=0)
        else:
            print("0 lines")
        return
    reference_sets, systems = texts[: len(reference_paths)], texts[len(reference_paths) :]
    scores = score_systems(get_language(language_code), reference_sets, systems, **scoring_options)
    tested_metrics = [name for name, score in scores[-1].items() if score.p_value is not None]
    rows = [
        {name: round(score.value, 4) for name, score in system_scores.items()}
        | {f"{name}_p": system_scores[name].p_value for name in tested_metrics}
        for system_scores in scores
    ]
    signatures = {name: score.signature for name, score in scores[0].items()}
    test_fields = {"significance_test": SIGNIFICANCE_TEST} if tested_metrics else {}
    print_file_results(
        hypothesis_paths, rows, as_json, lines=line_count, signatures=signatures, **test_fields
    )
    if not as_json:
        print(f"\n{line_count:,} lines")
        for name, value in (signatures | test_fields).items():
            print(f"{name}: {value}")
