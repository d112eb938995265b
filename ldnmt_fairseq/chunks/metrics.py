"""Scoring chunk pairs against gold word links, which are independent of the chunker."""

import json
from collections.abc import Sequence
from pathlib import Path

from ldnmt_fairseq.chunks.aligner import ChunkAlignment, ChunkPair
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.text.spans import Span
from ldnmt_fairseq.utils.text_io import read_lines

type GoldLink = tuple[list[Span], list[Span]]
"""Minimal source and target character spans that translate each other."""


def read_gold_links(path: Path, pairs: Sequence[tuple[str, str]]) -> dict[int, list[GoldLink]]:
    """Read a `--gold` file, and return the links of each labeled pair by its index in `pairs`."""
    links_by_index = {}
    for line_number, line in enumerate(read_lines(path), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            index = range(1, len(pairs) + 1).index(record["line"])
            links = [
                ([*map(Span._make, source_spans)], [*map(Span._make, target_spans)])
                for source_spans, target_spans in record["links"]
            ]
            is_valid = all(
                0 <= span.start < span.end <= len(text)
                for link in links
                for spans, text in zip(link, pairs[index], strict=True)
                for span in spans
            )
        except ValueError, KeyError, TypeError:
            is_valid = False
        if not is_valid:
            raise InputError(
                f"{path}, line {line_number}: expected a JSON object with a `line` from 1 to "
                f"{len(pairs)} and `links` with character offsets within that sentence pair"
            )
        links_by_index[index] = links
    if not links_by_index:
        raise InputError(f"{path} contains no labeled sentence pairs")
    return links_by_index


def score_chunks(
    alignments: Sequence[ChunkAlignment], gold_links: Sequence[list[GoldLink]]
) -> dict[str, float]:
    """Compute the counts and percentages of the paper's Table 1.

    `paper_recall` and `paper_f` follow the paper, whose recall also counts incorrect pairs.
    """
    predicted_count = gold_count = correct_count = 0
    for alignment, links in zip(alignments, gold_links, strict=True):
        predicted_count += len(alignment.pairs)
        gold_count += _count_gold_pairs(alignment.chunks, links)
        correct_count += sum(_is_consistent(pair, links) for pair in alignment.pairs)
    precision = 100 * correct_count / max(predicted_count, 1)
    scores = {
        "correct": correct_count,
        "found": predicted_count,
        "total": gold_count,
        "precision": precision,
    }
    for prefix, count in (("", correct_count), ("paper_", predicted_count)):
        recall = 100 * count / max(gold_count, 1)
        scores[f"{prefix}recall"] = recall
        scores[f"{prefix}f"] = 2 * precision * recall / (precision + recall or 1)
    return scores


def _count_gold_pairs(chunks: list[Span], links: list[GoldLink]) -> int:
    """Count the pairs that a perfect aligner would produce from the source `chunks`.

    Chunks whose projections onto the target overlap form a single pair.
    """
    projections = []
    for chunk in chunks:
        linked_spans = [
            target_span
            for source_spans, target_spans in links
            if any(_has_overlap(source_span, chunk) for source_span in source_spans)
            for target_span in target_spans
        ]
        if linked_spans:
            projections.append((min(linked_spans).start, max(span.end for span in linked_spans)))
    pair_count = max_end = 0
    for start, end in sorted(projections):
        pair_count += start >= max_end
        max_end = max(max_end, end)
    return pair_count


def _is_consistent(pair: ChunkPair, links: list[GoldLink]) -> bool:
    """Return whether `pair` overlaps at least one link, and contains each link that it overlaps."""
    required_spans = []
    for link in links:
        spans = [(span, chunk) for side, chunk in zip(link, pair, strict=True) for span in side]
        if any(_has_overlap(span, chunk) for span, chunk in spans):
            required_spans += spans
    return bool(required_spans) and all(
        chunk.start <= span.start and span.end <= chunk.end for span, chunk in required_spans
    )


def _has_overlap(first: Span, second: Span) -> bool:
    return first.start < second.end and second.start < first.end
