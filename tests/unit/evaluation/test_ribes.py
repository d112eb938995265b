import pytest
from hypothesis import given
from hypothesis import strategies as st

from ldnmt_fairseq.evaluation.plots import import_matplotlib
from ldnmt_fairseq.evaluation.ribes import compute_ribes


@given(*[st.lists(st.sampled_from("abcdef"), min_size=2, max_size=25)] * 2)
def test_ribes_equals_compare_mt(hypothesis, reference):
    import_matplotlib()  # compare_mt would import it with a cache in the home directory
    from compare_mt.scorers import RibesScorer

    expected, _ = RibesScorer().score_sentence(reference, hypothesis)
    assert 100 * compute_ribes(hypothesis, reference) == pytest.approx(expected)
