import pytest

from ldnmt_fairseq.chunks.aligner import ChunkAlignment, ChunkPair
from ldnmt_fairseq.chunks.metrics import score_chunks
from ldnmt_fairseq.text.spans import Span


def test_score_chunks_matches_worked_example():
    """Each side has four words. The last two form an idiom, so there are three gold pairs."""
    a, b, c, d = words = [Span(2 * index, 2 * index + 1) for index in range(4)]
    gold = [([a], [b]), ([b], [a]), ([c, d], [c, d])]
    scores = score_chunks([ChunkAlignment([ChunkPair(a, b), ChunkPair(c, c)], words)], [gold])
    assert scores == pytest.approx(
        {"correct": 1, "found": 2, "total": 3, "precision": 50, "recall": 100 / 3, "f": 40}
        | {"paper_recall": 200 / 3, "paper_f": 400 / 7}
    )
