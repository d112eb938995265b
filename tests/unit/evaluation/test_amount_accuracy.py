import pytest

from ldnmt_fairseq.evaluation.amount_accuracy import count_preserved_amounts


@pytest.mark.parametrize(
    ("hypothesis", "expected_count"),
    [("10.000 người, 6,7 tấn", 2), ("10 nghìn người, 6.7 tấn", 2), ("1 triệu người, 6,7 tấn", 1)],
)
def test_count_preserved_amounts_compares_values(hypothesis, expected_count):
    source, reference = "2020年,1万人,6.7吨,3次", "Năm 2020, 10.000 người, 6,7 tấn, ba lần"
    counts = count_preserved_amounts("zh", "vi", [source], [reference], [hypothesis])
    assert counts == (expected_count, 2)
