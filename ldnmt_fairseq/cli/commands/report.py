"""`ldnmt report`."""

from argparse import Namespace
from pathlib import Path

from ldnmt_fairseq.cli.argument_types import parse_language_code
from ldnmt_fairseq.cli.options import (
    add_encoding_option,
    add_normalization_options,
    require_default_encoding,
)
from ldnmt_fairseq.cli.parser import Subparsers, add_command_parser
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.text.languages import get_language, identify_language
from ldnmt_fairseq.utils.overwriting import OutputFile
from ldnmt_fairseq.utils.text_io import read_lines, require_same_length, write_lines

# The reports of every release contain this title element.
_REPORT_SIGNATURE = b": translation report</title>"


def register_command(subparsers: Subparsers) -> None:
    example = "runs/a runs/b other.vi --out report.html"
    parser = add_command_parser(subparsers, "report", _run_command, example)
    parser.add_argument(
        "systems",
        type=Path,
        nargs="+",
        metavar="RUN",
        help="a run directory, or a hypothesis file of any system; the first is the baseline",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="output HTML file")
    add_normalization_options(parser)
    add_encoding_option(parser)
    group = parser.add_argument_group("test set", "Required only if no RUN is a run directory.")
    group.add_argument("--lang", type=parse_language_code, help="target language code, such as vi")
    group.add_argument(
        "--ref",
        type=Path,
        action="append",
        metavar="FILE",
        help="reference translations; repeat it for multiple references, those of the runs first",
    )
    group.add_argument("--source", type=Path, metavar="FILE", help="source text")
    group.add_argument(
        "--source-lang",
        type=parse_language_code,
        metavar="LANG",
        help="language code of --source, to compare amounts (default: zh, vi, th or lo, by script)",
    )


def _run_command(args: Namespace) -> None:
    """Compare runs and the output of other systems on one self-contained HTML page."""
    from ldnmt_fairseq.evaluation.html_report import EvaluationSet, render_report
    from ldnmt_fairseq.pipeline.report_inputs import collect_report_inputs

    if bool(args.lang) != bool(args.ref) or (args.source and not args.ref):
        raise InputError("--lang and --ref require each other, and --source requires both")
    if args.source_lang and not args.source:
        raise InputError("--source-lang requires --source")
    if args.out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out must end in .html, got {args.out}")
    if not args.ref and all(path.is_dir() for path in args.systems):
        require_default_encoding(args, "run directories")
    output = OutputFile(args.out, "report", lambda path: _REPORT_SIGNATURE in path.read_bytes())
    output.require_replaceable([*args.systems, *(args.ref or ()), args.source])
    user_test_set = None
    if args.ref:
        references, sources = read_lines(args.ref[0], args.encoding), []
        if args.source:
            sources = read_lines(args.source, args.encoding)
            require_same_length(args.source, sources, args.ref[0], references)
        src = get_language(args.source_lang) if args.source_lang else identify_language(sources)
        user_test_set = EvaluationSet(get_language(args.lang), references, src, sources)
    test_set, systems = collect_report_inputs(args.systems, user_test_set, args.encoding)
    for path in (args.ref or [])[1:]:
        references = read_lines(path, args.encoding)
        require_same_length(path, references, args.ref[0], test_set.references)
        test_set.extra_reference_sets.append(references)
    html = render_report(test_set, systems, lowercase=args.lowercase, normalize=args.normalize)
    with output.write() as staging_path:
        write_lines(staging_path, [html])
    print(f"wrote {args.out}")
