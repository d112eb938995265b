"""`ldnmt translate`."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ldnmt_fairseq.cli.argument_types import (
    parse_finite_number,
    parse_named_path,
    parse_positive_integer,
)
from ldnmt_fairseq.cli.options import add_encoding_option
from ldnmt_fairseq.cli.output import print_json_lines, print_lines
from ldnmt_fairseq.cli.parser import Subparsers, add_command_parser
from ldnmt_fairseq.cli.streaming import batch_available_lines
from ldnmt_fairseq.compat.allocator import retain_freed_memory
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.text.factors import parse_tag_line
from ldnmt_fairseq.utils.text_io import decode_lines, iterate_lines, read_lines, require_same_length

_MAX_BATCH_LINE_COUNT = 2000


class _InputBatch(NamedTuple):
    lines: list[str]
    factor_lines: dict[str, list[str]]
    templates: list[str] | None


def register_command(subparsers: Subparsers) -> None:
    example = "runs/zh-vi/model < in.zh > out.vi"
    parser = add_command_parser(subparsers, "translate", _run_command, example)
    parser.add_argument("model", type=Path, metavar="MODEL", help="model directory, DIR/model")
    parser.add_argument("--input", type=Path, metavar="FILE", help="default: standard input")
    parser.add_argument(
        "--tags",
        type=parse_named_path,
        action="append",
        default=[],
        metavar="NAME=FILE",
        help="tags of the input; one for each source factor that was given to `prepare --tags`",
    )
    parser.add_argument(
        "--glossary",
        "--lexicon",
        type=Path,
        metavar="FILE",
        help="source terms and their required translations, for the systems with a lexicon",
    )
    template_group = parser.add_mutually_exclusive_group()
    template_group.add_argument(
        "--memory",
        type=Path,
        metavar="P",
        help="additional translation memory for template retrieval, in the format of --train",
    )
    template_group.add_argument(
        "--templates", type=Path, metavar="FILE", help="one template, or none, per input line"
    )
    parser.add_argument(
        "--explain", action="store_true", help="print JSON Lines, with the hints and gate values"
    )
    parser.add_argument(
        "--beam", type=parse_positive_integer, default=5, help="beam size (default: %(default)s)"
    )
    parser.add_argument(
        "--lenpen",
        type=parse_finite_number,
        default=1.0,
        help="length penalty; above 1 favors longer output (default: 1)",
    )
    parser.add_argument("--cpu", action="store_true", help="do not use the GPU")
    parser.add_argument(
        "--precision", default="auto", help="bf16, fp32, or auto: the fastest on the device"
    )
    add_encoding_option(parser)


def _run_command(args: Namespace) -> None:
    """Translate raw text: one output line per input line, in order, as UTF-8."""
    factor_paths = dict(args.tags)
    for name, path in args.tags:
        if path != factor_paths[name]:
            raise InputError(
                f"--tags {name} takes one file, got both {path} and {factor_paths[name]}"
            )
    from tqdm import tqdm

    from ldnmt_fairseq.translator import Translator

    retain_freed_memory()
    translator = Translator(
        args.model,
        beam=args.beam,
        length_penalty=args.lenpen,
        device="cpu" if args.cpu else None,
        precision=args.precision,
    )
    if args.glossary:
        translator.use_glossary(args.glossary, args.encoding)
    if args.memory:
        translator.use_memory(args.memory, args.encoding)
    translator.validate_factor_names(factor_paths)
    # On a terminal, the progress bar would be interleaved with the translations.
    with tqdm(desc="translating", unit=" lines", disable=sys.stdout.isatty() or None) as progress:
        for lines, factor_lines, templates in _read_batches(args, factor_paths):
            options: dict[str, Any] = {"templates": templates, "progress": progress.update}
            if args.explain:
                explanations = translator.explain(lines, factor_lines, **options)
                print_json_lines(explanation.to_dict() for explanation in explanations)
            else:
                print_lines(translator.translate(lines, factor_lines, **options))


def _read_batches(args: Namespace, factor_paths: Mapping[str, Path]) -> Iterator[_InputBatch]:
    input_name = args.input or "standard input"
    if args.input:
        line_iterator = iterate_lines(args.input, args.encoding)
    else:
        # Python could not close sys.stdin at exit while the reader thread is blocked in it.
        stdin = open(sys.stdin.fileno(), "rb", closefd=False)  # noqa: SIM115
        line_iterator = decode_lines(stdin, input_name, args.encoding)
    if not (factor_paths or args.templates):
        for lines in batch_available_lines(line_iterator, _MAX_BATCH_LINE_COUNT):
            yield _InputBatch(lines, {}, None)
        return
    # One batch, so that a file that does not match the input is rejected before any output.
    lines = list(line_iterator)

    def read_parallel_file(path: Path) -> list[str]:
        parallel_lines = read_lines(path, args.encoding)
        require_same_length(input_name, lines, path, parallel_lines)
        return parallel_lines

    factor_lines = {name: read_parallel_file(path) for name, path in factor_paths.items()}
    for name, path in factor_paths.items():
        line_pairs = zip(lines, factor_lines[name], strict=True)
        for line_number, (line, factor_line) in enumerate(line_pairs, 1):
            parse_tag_line(factor_line, len(line.split()), f"{path}, line {line_number}")
    templates = read_parallel_file(args.templates) if args.templates else None
    yield _InputBatch(lines, factor_lines, templates)
