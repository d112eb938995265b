import pytest

from ldnmt_fairseq.evaluation.breakdown import score_by_frequency


def test_score_by_frequency_matches_worked_example():
    scores = score_by_frequency({"a": 30, "b": 2}, [["a", "a", "b", "c"]], [["a", "c", "d", "d"]])
    assert scores == pytest.approx({"0": 50, "1–4": 0, "20–99": 200 / 3})
