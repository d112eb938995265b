"""The human-readable output of `ldnmt chunks --view`."""

from collections.abc import Iterator, Sequence

import regex

from ldnmt_fairseq.chunks.aligner import ChunkAlignment
from ldnmt_fairseq.text.spans import Span

_ANSI_COLORS = (36, 33, 35, 32, 34, 31)  # cyan, yellow, magenta, green, blue, red
_CONTROL_CHARACTER_PATTERN = regex.compile(r"\p{Cc}")


def format_chunk_alignments(
    pairs: Sequence[tuple[str, str]], alignments: Sequence[ChunkAlignment], *, use_color: bool
) -> Iterator[str]:
    """Yield each pair below its line number. Aligned chunks have the same number and color."""
    for line_number, (pair, alignment) in enumerate(zip(pairs, alignments, strict=True), 1):
        yield f"line {line_number}{': unaligned' * (not alignment.pairs)}"
        for side, line in enumerate(pair):
            spans = [chunk_pair[side] for chunk_pair in alignment.pairs]
            yield "  " + _bracket_chunks(line, spans, use_color)


def _bracket_chunks(line: str, spans: list[Span], use_color: bool) -> str:
    # A terminal would interpret escape sequences in the input.
    line = _CONTROL_CHARACTER_PATTERN.sub(" ", line)
    fragments, end = [], 0
    for index, span in sorted(enumerate(spans), key=lambda item: item[1]):
        chunk = f"[{index + 1} {line[span.start : span.end]}]"
        if use_color:
            chunk = f"\x1b[{_ANSI_COLORS[index % len(_ANSI_COLORS)]}m{chunk}\x1b[0m"
        fragments += [line[end : span.start], chunk]
        end = span.end
    return "".join(fragments) + line[end:]
