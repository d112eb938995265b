"""`ldnmt copied`."""

from argparse import Namespace
from pathlib import Path

from ldnmt_fairseq.cli.options import add_hypothesis_options
from ldnmt_fairseq.cli.output import print_file_results
from ldnmt_fairseq.cli.parser import Subparsers, add_command_parser
from ldnmt_fairseq.evaluation.hint_accuracy import count_copied_hints, read_hints
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.utils.text_io import read_lines, require_same_length


def register_command(subparsers: Subparsers) -> None:
    example = "--lang vi --hints runs/st/test.hints runs/st/test.hyp runs/baseline/test.hyp"
    parser = add_command_parser(subparsers, "copied", _run_command, example)
    add_hypothesis_options(parser)
    parser.add_argument("--hints", type=Path, required=True, help="a .hints file of `ldnmt run`")


def _run_command(args: Namespace) -> None:
    """Measure the copy rate of hinted words, and the word order compliance of modifier blocks."""
    hints_by_line, rows = read_hints(args.hints), []
    for path in args.hypotheses:
        hypotheses = read_lines(path, args.encoding)
        require_same_length(path, hypotheses, args.hints, hints_by_line)
        counts = count_copied_hints(get_language(args.lang), hints_by_line, hypotheses)
        rows.append(
            {
                "words": counts.word_count,
                "copied": counts.copied_percentage,
                "blocks": counts.block_count,
                "compliant": counts.compliant_percentage,
            }
        )
    print_file_results(args.hypotheses, rows, args.json)
