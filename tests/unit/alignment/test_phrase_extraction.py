from itertools import combinations

from hypothesis import example, given
from hypothesis import strategies as st

from ldnmt_fairseq.alignment.phrase_extraction import extract_phrase_pairs


@given(st.lists(st.integers(0, 5), max_size=6, unique=True), st.sets(st.integers(0, 5)))
@example([1, 5, 0, 2], {0})  # source span [1, 4) is within the length bound, but [1, 3) is not
def test_phrase_pairs_equal_exhaustive_consistent_spans(order, unaligned):
    """The target may exceed the source by 3 words, in a pair and in each aligned prefix."""
    links = {s: t for s, t in enumerate(order) if s not in unaligned}

    def project_span(start, stop):
        target_indices = [t for s, t in links.items() if start <= s < stop]
        return range(min(target_indices), max(target_indices) + 1)

    expected = set()
    for start, stop in combinations(range(7), 2):
        if start in links and stop - 1 in links:
            target_span = project_span(start, stop)
            is_consistent = all(start <= s < stop for s, t in links.items() if t in target_span)
            prefix_stops = [s + 1 for s in links if start <= s < stop]
            if is_consistent and all(
                len(project_span(start, end)) <= end - start + 3 for end in prefix_stops
            ):
                expected.add((range(start, stop), target_span))
    span_links = [(range(s, s + 1), range(t, t + 1)) for s, t in links.items()]
    assert set(extract_phrase_pairs([["a"]] * 6, [["b"]] * 6, span_links)) == expected
