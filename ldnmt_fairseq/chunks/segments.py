"""Data augmentation with the aligned segments of long sentence pairs (`--add-segments`)."""

import logging
from collections.abc import Sequence

from ldnmt_fairseq.chunks.aligner import ChunkAligner
from ldnmt_fairseq.corpus.parallel_corpus import SentencePair

logger = logging.getLogger(__name__)

# The minimum number of source words in a segment. A sentence needs twice as many to yield any.
_MIN_SEGMENT_LENGTH = 6
# The maximum factor between the target-to-source length ratios of a segment and of its sentence.
_MAX_LENGTH_RATIO_FACTOR = 1.8


def extract_aligned_segments(
    aligner: ChunkAligner, pairs: Sequence[SentencePair]
) -> list[SentencePair]:
    """Return the chunk pairs of long `pairs`, omitting those with an atypical length ratio."""
    texts = [(pair.source, pair.target) for pair in pairs]
    alignments = aligner.align_pairs(texts, [_MIN_SEGMENT_LENGTH], word_alignment=True)
    segments = []
    for (source, target), (alignment,) in zip(texts, alignments, strict=True):
        if len(alignment.pairs) < 2:
            continue  # a single chunk pair would duplicate the sentence pair
        for source_span, target_span in alignment.pairs:
            segment = SentencePair(source[slice(*source_span)], target[slice(*target_span)])
            factor = len(segment.target) / len(segment.source) * len(source) / len(target)
            if 1 / _MAX_LENGTH_RATIO_FACTOR <= factor <= _MAX_LENGTH_RATIO_FACTOR:
                segments.append(segment)
    logger.info("added %s segments (%s chunker)", f"{len(segments):,}", aligner.chunker.name)
    return segments
