"""Splitting a sentence into spans that the report labels with a hint or a gate value."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import regex

from ldnmt_fairseq.annotators.annotated_source import SourceAnnotation
from ldnmt_fairseq.text.subword_tokenizer import join_subwords


class AnnotatedSpan(NamedTuple):
    text: str
    hint: str = ""
    gate: float | None = None


def annotate_with_hints(source: str, hints: Sequence[SourceAnnotation]) -> list[AnnotatedSpan]:
    """Split the normalized `source` at the next occurrence of each hint's source words.

    Templates are skipped, because they apply to the whole sentence.
    """
    spans, offset = [], 0
    for hint in hints:
        if not hint.src or hint.closeness is not None:
            continue
        if match := regex.search(r"\s*".join(map(regex.escape, hint.src)), source, pos=offset):
            spans.append(AnnotatedSpan(source[offset : match.start()]))
            spans.append(AnnotatedSpan(match[0], " ".join(hint.tgt)))
            offset = match.end()
    spans.append(AnnotatedSpan(source[offset:]))
    return [span for span in spans if span.text]


def annotate_with_gates(tokens: Sequence[str], gates: Sequence[float]) -> list[AnnotatedSpan]:
    """Detokenize `tokens` into spans. Tokens that share a grapheme cluster average their gates."""
    text = join_subwords(tokens)
    grapheme_ends = {match.end() for match in regex.finditer(r"\X", text)}
    spans, start, pending_gates = [], 0, []
    for end, gate in zip(_compute_end_offsets(tokens), gates, strict=True):
        pending_gates.append(gate)
        if end > start and end in grapheme_ends:
            spans.append(AnnotatedSpan(text[start:end], gate=fmean(pending_gates)))
            start, pending_gates = end, []
    return spans


def _compute_end_offsets(tokens: Sequence[str]) -> list[int]:
    return [len(join_subwords(tokens[: index + 1])) for index in range(len(tokens))]
