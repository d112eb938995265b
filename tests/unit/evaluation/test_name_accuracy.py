from ldnmt_fairseq.evaluation.name_accuracy import count_preserved_names


def test_count_preserved_names_requires_exact_match_in_source_and_reference():
    source, reference = "ＮＡＳＡ和Boeing和Airbus, 3 km", "NASA và Boeing, 3 km"
    assert count_preserved_names([source], [reference], ["NASA và Boeings, 3 km"]) == (1, 2)
