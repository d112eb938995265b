from itertools import pairwise
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from ldnmt_fairseq.chunks.aligner import ChunkAligner
from tests.helpers.chunks import LEXICON_ENTRIES

ALIGNER = ChunkAligner(lexicons={Path("lexicon.csv"): LEXICON_ENTRIES})


def build_sentence_strategy(words):
    return st.lists(st.sampled_from(words.split("|")), max_size=25).map("".join)


@given(
    build_sentence_strategy(
        "l’|eau |du |puits |mère |, |boit |-|et |voit |chemin de fer |\u200b|Paris |x |'"
    ),
    build_sentence_strategy(
        "nước |giếng |mẹ |uống |và |, |-|thấy |đường sắt |của |Paris |y |na\u0300y "
    ),
    st.integers(1, 6),
)
def test_align_pairs_returns_disjoint_chunks_that_cover_source(source, target, threshold):
    _, (alignment,) = ALIGNER.align_pairs([("eau", "nước"), (source, target)], [threshold])
    for side in (0, 1):
        spans = sorted(pair[side] for pair in alignment.pairs)
        assert all(start < end for start, end in spans)
        assert all(left.end <= right.start for left, right in pairwise(spans))
    spans = sorted([*(pair.source for pair in alignment.pairs), *alignment.unaligned])
    covered = "".join(source[slice(*span)] for span in spans)
    assert list(filter(str.isalnum, covered)) == list(filter(str.isalnum, source))
