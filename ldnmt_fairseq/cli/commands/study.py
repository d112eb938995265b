"""`ldnmt study`."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

from ldnmt_fairseq.alignment.word_aligner import align_words
from ldnmt_fairseq.cli.argument_types import parse_language_code
from ldnmt_fairseq.cli.options import (
    add_encoding_option,
    add_train_or_alt_options,
    read_training_pairs,
    require_default_encoding,
)
from ldnmt_fairseq.cli.output import format_table
from ldnmt_fairseq.cli.parser import Subparsers, add_command_parser
from ldnmt_fairseq.compat.allocator import retain_freed_memory
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.evaluation.plots import plot_bars, plot_histograms, plot_lines
from ldnmt_fairseq.evaluation.word_order import compute_kendall_tau
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.text.word_segmentation import segment_lines
from ldnmt_fairseq.utils.overwriting import OutputFile

_LEXICON_SIZES = (0, 100, 1000)
_CORRUPTED_FRACTIONS = (0.25, 0.5, 1.0)
_SCORE_LABEL = "dev chrF"
_PLOT_SUFFIXES = (".svg", ".png", ".pdf")
# The figure size of `evaluation.plots` in the header of an SVG, a PNG and a PDF file.
_PLOT_SIZE_PATTERN = re.compile(
    rb'width="396pt" height="230.4pt"|IHDR\0\0\x02\x26\0\0\x01\x40|MediaBox \[ 0 0 396 230.4 \]'
)


def register_command(subparsers: Subparsers) -> None:
    example = "corruption runs/th-lo --plot corruption.svg"
    parser = add_command_parser(subparsers, "study", _run_command, example)
    study_parsers = parser.add_subparsers(required=True, metavar="STUDY")

    def add_study(name: str, handler: Callable[[Namespace, Path], None]) -> ArgumentParser:
        parser = study_parsers.add_parser(name, help=handler.__doc__, description=handler.__doc__)
        parser.set_defaults(study_handler=handler)
        parser.add_argument(
            "--plot",
            type=Path,
            required=True,
            metavar="FILE",
            help=f"output file: {', '.join(_PLOT_SUFFIXES)}",
        )
        return parser

    order_parser = add_study("order", _measure_word_order)
    order_parser.add_argument(
        "--src", type=parse_language_code, required=True, help="source language code, such as th"
    )
    order_parser.add_argument(
        "--tgt",
        type=parse_language_code,
        required=True,
        nargs="+",
        action="extend",
        help="codes of the languages to compare it with",
    )
    add_train_or_alt_options(order_parser, "corpus to align")
    add_encoding_option(order_parser)
    for name, handler in (("pairs", _ablate_lexicon_size), ("corruption", _corrupt_word_pairs)):
        add_study(name, handler).add_argument("run", type=Path, metavar="DIR", help="run directory")
    for name, handler in (("beta", _compare_betas), ("time", _measure_decoding_time)):
        add_study(name, handler).add_argument(
            "runs", type=Path, nargs="+", metavar="DIR", help="run directory"
        )


def _run_command(args: Namespace) -> None:
    """Print and plot one of the analyses of the Thai-Lao paper."""
    if args.plot.suffix.lower() not in _PLOT_SUFFIXES:
        raise InputError(f"--plot must end in one of {', '.join(_PLOT_SUFFIXES)}, got {args.plot}")
    retain_freed_memory()
    with OutputFile(args.plot, "study", _is_study_plot).write() as staging_path:
        args.study_handler(args, staging_path)


def _is_study_plot(path: Path) -> bool:
    contents = path.read_bytes()
    return b"Matplotlib" in contents and _PLOT_SIZE_PATTERN.search(contents) is not None


def _measure_word_order(args: Namespace, plot_path: Path) -> None:
    """Compute Kendall's tau between the word orders of each sentence pair."""
    if args.alt:
        require_default_encoding(args, "--alt")
    taus_by_direction = {}
    for tgt in args.tgt:
        pairs = read_training_pairs(args, tgt)
        sources = segment_lines(get_language(args.src), (source for source, _ in pairs))
        targets = segment_lines(get_language(tgt), (target for _, target in pairs))
        alignments = align_words(sources, targets)
        taus = [tau for tau in map(compute_kendall_tau, alignments) if tau is not None]
        if not taus:
            raise InputError("give --train or --alt, with sentences of several words")
        taus_by_direction[f"{args.src}-{tgt}"] = taus
    rows = (
        (direction, {"sentences": len(taus), "tau": fmean(taus)})
        for direction, taus in taus_by_direction.items()
    )
    print(format_table("languages", rows))
    plot_histograms(plot_path, "Kendall's tau", "sentences", taus_by_direction)


def _ablate_lexicon_size(args: Namespace, plot_path: Path) -> None:
    """Score a similarity model with lexicons of different sizes."""
    from ldnmt_fairseq.pipeline.studies import SimilarityStudy

    study = SimilarityStudy(args.run)
    sizes = [size for size in _LEXICON_SIZES if size < study.lexicon_size] + [study.lexicon_size]
    scores: dict[float, float] = {size: study.score_with_lexicon_size(size) for size in sizes}
    rows = [
        *scores.items(),
        (f"{study.lexicon_size}, without the model", study.score_word_for_word()),
    ]
    print(format_table("words", ((size, {"chrf": score}) for size, score in rows)))
    series = {"other words transliterated": scores}
    plot_lines(plot_path, "words in the lexicon", _SCORE_LABEL, series)


def _corrupt_word_pairs(args: Namespace, plot_path: Path) -> None:
    """Score a similarity model with word pairs that are dropped, shuffled or random."""
    from ldnmt_fairseq.pipeline.studies import CORRUPTIONS, SimilarityStudy

    study = SimilarityStudy(args.run)
    clean_score = study.score_model()
    series = {
        corruption: {0.0: clean_score}
        | {
            fraction: study.score_with_corruption(corruption, fraction)
            for fraction in _CORRUPTED_FRACTIONS
        }
        for corruption in CORRUPTIONS
    }
    rows = (
        (corruption, {f"{fraction:.0%}": score for fraction, score in scores.items()})
        for corruption, scores in series.items()
    )
    print(format_table(f"{_SCORE_LABEL} with pairs", rows))
    plot_lines(plot_path, "fraction of the word pairs", _SCORE_LABEL, series)


def _compare_betas(args: Namespace, plot_path: Path) -> None:
    """Score similarity models that were trained with different values of --beta."""
    from ldnmt_fairseq.pipeline.studies import SimilarityStudy

    scores: dict[float, dict[str, float]] = {}
    for path in args.runs:
        study = SimilarityStudy(path)
        if study.beta in scores:
            raise InputError(f"{path} has --beta {study.beta}, like an earlier run; remove one")
        scores[study.beta] = {
            "chrf": study.score_model(),
            "no_pairs": study.score_with_corruption("dropped", 1),
        }
    rows = sorted(scores.items())
    print(format_table("beta", rows))
    labels = {"chrf": "with word pairs", "no_pairs": "without word pairs"}
    series = {label: {beta: row[key] for beta, row in rows} for key, label in labels.items()}
    plot_lines(plot_path, "beta", _SCORE_LABEL, series)


def _measure_decoding_time(args: Namespace, plot_path: Path) -> None:
    """Measure the time that runs of any system take to decode their test sets."""
    from ldnmt_fairseq.pipeline.studies import measure_decoding_seconds

    timings = list(zip(args.runs, measure_decoding_seconds(args.runs), strict=True))
    _, baseline_seconds = timings[0]
    rows = ((run, {"seconds": time, "ratio": time / baseline_seconds}) for run, time in timings)
    print(format_table("run", rows))
    bars = {run.resolve().name: time for run, time in timings}
    if len(bars) < len(timings):  # the names of the directories are not unique
        bars = {str(run): time for run, time in timings}
    plot_bars(plot_path, "seconds", bars)
