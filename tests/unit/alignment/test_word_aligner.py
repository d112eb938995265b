"""Word alignment, on synthetic corpora with known links."""

import random
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ldnmt_fairseq.alignment.word_aligner import align_words
from ldnmt_fairseq.text.languages import get_language


def segment_sentences(sentences):
    return [get_language("xx").segment(" ".join(sentence)) for sentence in sentences]


def generate_pair(rng):
    """Return a pair and its links, with local swaps, one-to-two links and unaligned words."""
    word_ids = [int(2000 ** rng.random()) for _ in range(rng.randint(3, 20))]
    order = list(range(len(word_ids)))
    for index in order[:-1:2]:
        if rng.random() < 0.2:
            order[index : index + 2] = index + 1, index
    target, links = [], set()
    for index in order:
        target += ["filler"] * (rng.random() < 0.1)
        translation = [f"t{word_ids[index]}", f"u{word_ids[index]}"][
            : 1 + (word_ids[index] % 5 == 0)
        ]
        links.add((range(index, index + 1), range(len(target), len(target) + len(translation))))
        target += translation
    return [f"s{word_id}" for word_id in word_ids], target, links


@pytest.fixture(scope="module")
def aligned_corpus():
    rng = random.Random(0)
    sources, targets, links = zip(*(generate_pair(rng) for _ in range(600)), strict=True)
    return segment_sentences(sources), segment_sentences(targets), links


def test_align_words_recovers_known_links(aligned_corpus):
    sources, targets, expected = aligned_corpus
    actual = align_words(sources, targets)
    correct_count = sum(
        len(gold_links.intersection(links))
        for gold_links, links in zip(expected, actual, strict=True)
    )
    assert correct_count > 0.9 * max(sum(map(len, actual)), sum(map(len, expected)))


def test_align_words_is_deterministic_and_symmetric(aligned_corpus, tmp_path, monkeypatch):
    sources, targets, _ = aligned_corpus
    forward = align_words(sources, targets)
    monkeypatch.setenv("LDNMT_CACHE", str(tmp_path))
    backward = align_words(targets, sources)
    assert [{link[::-1] for link in links} for links in backward] == list(map(set, forward))
    assert align_words(sources, targets) == forward
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize("seed", range(3))
def test_align_words_links_frequent_word_despite_reordering(seed):
    rng, sources, targets = random.Random(seed), [], []
    for noun in [*range(12)] * 25:
        degree, adjective = rng.choice([["most"], ["more"], []]), rng.choice("abc")
        sources.append([*degree, adjective, "of", f"s{noun}"])
        targets.append([f"t{noun}", adjective, *degree])
    for target, links in zip(
        targets, align_words(segment_sentences(sources), segment_sentences(targets)), strict=True
    ):
        assert len(target) == 2 or (range(1), range(2, 3)) in links


def test_align_words_preserves_indices_of_empty_and_oversized_pairs():
    sources = ["", "ab", "a" * 1025, "a", "c" * 1024, *["ab", "b", "a", "c"] * 30]
    targets = ["x", "", "x", "x", "z", *["xy", "y", "x", "z"] * 30]
    links = align_words(segment_sentences(sources), segment_sentences(targets))
    assert links[:4] == [[], [], [], [(range(1), range(1))]]
    assert len(links) == len(sources)


@settings(max_examples=15)
@given(st.lists(st.tuples(*[st.text("abc", max_size=12)] * 2), max_size=5))
def test_align_words_returns_links_in_bounds_and_in_source_order(pairs):
    sources, targets = ([pair[side] for pair in pairs] for side in (0, 1))
    for pair, links in zip(
        pairs, align_words(segment_sentences(sources), segment_sentences(targets)), strict=True
    ):
        assert all(span.start < next_span.start for (span, _), (next_span, _) in pairwise(links))
        for link in links:
            assert all(0 <= r.start < r.stop <= len(s) for r, s in zip(link, pair, strict=True))
