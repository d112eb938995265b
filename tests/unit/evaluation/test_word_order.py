import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import kendalltau

from ldnmt_fairseq.evaluation.word_order import compute_kendall_tau


@given(st.permutations(range(7)))
def test_kendall_tau_equals_scipy(order):
    links = [(range(i, i + 1), range(j, j + 1)) for i, j in enumerate(order)]
    assert compute_kendall_tau(links) == pytest.approx(kendalltau(range(7), order).statistic)
