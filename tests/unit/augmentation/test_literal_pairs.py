from ldnmt_fairseq.augmentation.literal_pairs import build_monotonic_target
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.text.languages.base import join_words


def test_monotonic_target_translates_every_source_word_in_order():
    language = get_language("xx")
    source, target = map(language.segment, ("a b c Name d", "D extra extra A and B Nom ."))
    source[3] = source[3]._replace(is_target_language=True)
    links = [(range(s, s + 1), range(t, t + 1)) for s, t in ((0, 3), (1, 5), (3, 6), (4, 0))]
    monotonic_target, monotonic_links = build_monotonic_target(source, target, links, "{}2".format)
    assert join_words(monotonic_target) == "A and B c2 Name D ."
    assert [(s.start, *t) for s, t in monotonic_links] == [(0, 0), (1, 2), (2, 3), (3, 4), (4, 5)]
    assert not any(word.is_target_language for word in monotonic_target)
