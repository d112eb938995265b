import random

from ldnmt_fairseq.annotators.similarity import WordPair
from ldnmt_fairseq.pipeline.studies import corrupt_word_pairs


def test_corrupt_word_pairs_changes_requested_fraction_of_pairs():
    pairs, rng = [WordPair(i, str(i), "likely") for i in range(8)], random.Random(0)
    for kind, expected_count, random_target_count in (
        ("dropped", 6, 0),
        ("shuffled", 8, 0),
        ("random target", 8, 2),
    ):
        corrupted = corrupt_word_pairs(pairs, kind, 0.25, ["x"], rng)
        assert (len(corrupted), len(set(corrupted) & set(pairs))) == (expected_count, 6)
        assert sum(pair.target == "x" for pair in corrupted) == random_target_count
