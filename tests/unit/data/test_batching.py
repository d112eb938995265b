from hypothesis import given
from hypothesis import strategies as st

from ldnmt_fairseq.data.batching import group_by_size


@given(
    sizes=st.lists(st.integers(1, 40)),
    max_tokens=st.none() | st.integers(1, 100),
    max_sentences=st.none() | st.integers(1, 9),
)
def test_group_by_size_keeps_all_sentences_within_limits(sizes, max_tokens, max_sentences):
    batches = group_by_size(range(len(sizes)), sizes, max_tokens, max_sentences)
    assert [index for batch in batches for index in batch] == list(range(len(sizes)))
    for batch in batches:
        assert 0 < len(batch) <= (max_sentences or len(batch))
        padded_size = len(batch) * max(sizes[index] for index in batch)
        assert len(batch) == 1 or padded_size <= (max_tokens or padded_size)
