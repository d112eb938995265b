import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ldnmt_fairseq.retrieval.translation_memory import TranslationMemory
from ldnmt_fairseq.text.languages import get_language


def compute_edit_distance(first, second):
    row = list(range(len(second) + 1))
    for i, x in enumerate(first, 1):
        row, previous_row = [i], row
        for j, y in enumerate(second):
            row.append(min(row[-1] + 1, previous_row[j + 1] + 1, previous_row[j] + (x != y)))
    return row[-1]


SENTENCES = st.lists(st.sampled_from("abcdef"), min_size=1, max_size=6)


@given(st.lists(SENTENCES, max_size=20), SENTENCES)
def test_find_best_matches_equals_exhaustive_search(sentences, query):
    memory = TranslationMemory(
        list(map(" ".join, sentences)), ["x"] * len(sentences), get_language("fr")
    )
    scores = [
        1 - compute_edit_distance(query, sentence) / max(len(query), len(sentence))
        for sentence in sentences
    ]
    (match,) = memory.find_best_matches([" ".join(query)])
    assert (match.score if match else 0) == pytest.approx(max(scores, default=0))
    assert match is None or scores[match.pair_index] == pytest.approx(match.score)


def test_find_best_matches_excludes_training_sentence_and_its_duplicates():
    sources = ["le chat dort ici", "Le chat dort ici !", "le chat dort là", "le chat mange", "?"]
    targets = ["A", "B", "A", "C", "D"]
    memory = TranslationMemory(sources, targets, get_language("fr"))
    matches = memory.find_best_matches(sources, targets)
    assert [match and match.pair_index for match in matches] == [3, 2, 3, 0, None]
    assert memory.find_best_matches(sources[1:2]) == [(0, 1)]


def test_find_best_matches_allocation_is_independent_of_memory_size():
    peak_sizes = []
    for sentence_count in (500, 5000):
        sources = [f"a{n} b{n} c{n}" for n in range(sentence_count)]
        memory = TranslationMemory(sources, sources, get_language("fr"))
        memory.find_best_matches(sources[:1])
        tracemalloc.start()
        assert memory.find_best_matches(sources[7:8]) == [(7, 1)]
        peak_sizes.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peak_sizes[1] < 2 * peak_sizes[0]
