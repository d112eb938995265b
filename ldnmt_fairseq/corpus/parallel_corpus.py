"""Reading a parallel corpus from two line-aligned files, or from a table."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import regex

from ldnmt_fairseq.corpus.tabular import read_table
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.text.factors import parse_tag_line
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.utils.text_io import read_lines, require_same_length

_SAMPLE_PAIR_COUNT = 2000


@dataclass(frozen=True)
class SentencePair:
    """A raw source sentence and its raw translation."""

    source: str
    target: str
    tags: dict[str, list[str]] = field(default_factory=dict)
    """For each source factor, one tag per space-separated word of the source."""


def read_corpus(
    path: Path, src: str, tgt: str, factor_names: Sequence[str] = (), encoding: str = "utf-8"
) -> list[SentencePair]:
    """Read the files `{path}.{src}` and `{path}.{tgt}`, or else the table `path`.

    The tags of each of `factor_names` are in `{path}.{src}.{name}`. Any file may have the
    additional suffix `.gz`.
    """
    source_path = _find_corpus_file(path, src)
    if source_path.exists():
        rows = read_aligned_files(source_path, _find_corpus_file(path, tgt), src, tgt, encoding)
    elif path.is_file():
        source_path = path
        rows = [(pair.source, pair.target) for pair in read_table(path, src, tgt, encoding)]
        validate_column_order(path, rows, src, tgt)
    else:
        raise InputError(f"found neither {source_path} nor a two-column file {path}")
    pairs = [SentencePair(*row) for row in rows]
    for factor_name in factor_names:
        tag_path = _find_corpus_file(path, f"{src}.{factor_name}")
        tag_lines = read_lines(tag_path, encoding)
        require_same_length(source_path, pairs, tag_path, tag_lines)
        for line_number, (pair, tag_line) in enumerate(zip(pairs, tag_lines, strict=True), 1):
            location = f"{tag_path}, line {line_number}"
            pair.tags[factor_name] = parse_tag_line(tag_line, len(pair.source.split()), location)
    return pairs


def read_aligned_files(
    source_path: Path, target_path: Path, src: str, tgt: str, encoding: str
) -> list[tuple[str, str]]:
    """Read the pairs of two line-aligned files, and validate their line counts and scripts."""
    sources, targets = read_lines(source_path, encoding), read_lines(target_path, encoding)
    shorter, longer = sorted((sources, targets), key=len)
    if not "".join(longer[len(shorter) :]).strip():
        del longer[len(shorter) :]  # Trailing blank lines do not affect the alignment.
    require_same_length(source_path, sources, target_path, targets)
    pairs = list(zip(sources, targets, strict=True))
    validate_column_order(source_path, pairs, src, tgt)
    return pairs


def validate_column_order(
    corpus_name: object, pairs: Sequence[tuple[str, str]], src: str, tgt: str
) -> None:
    """Reject `pairs` if their scripts show that the sides are swapped.

    That is the case if a language's script occurs on the wrong side of most pairs, and over ten
    times as often as on the correct side. The error message cites `corpus_name`.
    """
    sample = pairs[:: len(pairs) // _SAMPLE_PAIR_COUNT + 1]
    for side, (code, side_name) in enumerate([(src, "source"), (tgt, "target")]):
        if script := get_language(code).script:
            find_letter = regex.compile(script).search
            correct_count = sum(bool(find_letter(pair[side])) for pair in sample)
            swapped_count = sum(bool(find_letter(pair[1 - side])) for pair in sample)
            if swapped_count > len(sample) / 2 and correct_count < swapped_count / 10:
                raise InputError(
                    f"{corpus_name}: the sides look swapped: the {code} text is not on the "
                    f"{side_name} side; swap the files or columns, or --src and --tgt"
                )


def _find_corpus_file(prefix: Path, suffix: str) -> Path:
    plain_path, gzip_path = Path(f"{prefix}.{suffix}"), Path(f"{prefix}.{suffix}.gz")
    return gzip_path if gzip_path.exists() and not plain_path.exists() else plain_path
