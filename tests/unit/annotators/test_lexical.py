"""The annotator of `--system best`: copied tokens and synthetic training pairs."""

import pytest
from msgspec import json
from msgspec.structs import replace

from ldnmt_fairseq.annotators.annotator_list import AnnotatorList
from ldnmt_fairseq.annotators.schemas import LexiconState
from ldnmt_fairseq.augmentation.base import build_training_pairs
from ldnmt_fairseq.lexicon.aligned_corpus import AlignedCorpus
from ldnmt_fairseq.lexicon.lexicon import Lexicon
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.text.languages.base import join_words
from ldnmt_fairseq.text.names import find_entities


@pytest.mark.parametrize(
    ("language_code", "synthetic_targets"), [("lo", ["ກິນ ປາ ມາ ດີ ໄປ"]), ("vi", [])]
)
def test_literal_pairs_are_added_only_for_related_languages(language_code, synthetic_targets):
    thai, target_language = get_language("th"), get_language(language_code)
    targets = ["ກິນ ປາ", "ກິນ ປາ"] if language_code == "lo" else ["ăn cá", "ăn cá"]
    sources = ["กิน ปลา", "กิน ปลา มา ดี ไป"]
    corpus = AlignedCorpus(
        list(map(thai.segment, sources)), list(map(target_language.segment, targets))
    )
    corpus.links = [[(range(n, n + 1),) * 2 for n in range(2)]] * 2
    pairs = build_training_pairs(
        corpus, AnnotatorList(["lexical"], thai, target_language), ["literal-pairs"]
    )
    assert [join_words(pair.target) for pair in pairs] == targets + synthetic_targets


@pytest.mark.parametrize(("line", "numbers"), [("1969, 555", ["1969", "555"]), ("1,5", ["1,5"])])
def test_annotate_source_separates_numbers_for_unspaced_target(line, numbers):
    vietnamese = get_language("vi")
    source = AnnotatorList(["lexical"], vietnamese, get_language("zh")).annotate_source(
        vietnamese.segment(f"năm {line}")
    )
    assert find_entities(join_words(source.words)) == set(numbers)


def test_annotate_source_copies_initial_like_acronym():
    vietnamese = get_language("vi")
    annotators = AnnotatorList(["lexical"], vietnamese, get_language("zh"))
    (annotator,) = annotators
    annotator.load_state(replace(annotator.export_state(), copied_word_classes=["LATIN upper"]))
    words = annotators.annotate_source(vietnamese.segment("Ở IBM có J. Watson")).words
    assert [word.text for word in words if word.is_target_language] == ["IBM", "J"]


@pytest.mark.parametrize(("copy_count", "expected"), [(60, ["Google", "Lossiemouth"]), (6, [])])
def test_annotate_source_copies_name_only_if_training_supports_copying(copy_count, expected):
    english, target_language = get_language("en"), get_language("xx")
    pairs = [("we ask Google", "мы спрашиваем Google")] * copy_count
    pairs += [(f"we see Paris{letter}", "мы видим Париж") for letter in ["", *"abcdefgh"] * 6]
    sources, targets = zip(*pairs, strict=True)
    corpus = AlignedCorpus(
        list(map(english.segment, sources)), list(map(target_language.segment, targets))
    )
    corpus.links = [[] for _ in pairs]
    trained, restored = (
        AnnotatorList(["lexical"], english, target_language),
        AnnotatorList(["lexical"], english, target_language),
    )
    first, *_, last = (pair.replaced_source for pair in build_training_pairs(corpus, trained, []))
    assert (first[-1].is_target_language, last[-1].is_target_language) == (True, False)
    restored.load_state(json.encode(trained.export_state()))
    words = restored.annotate_source(english.segment("We ask Google, Paris, Lossiemouth")).words
    assert [word.text for word in words if word.is_target_language] == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Merci.", ["Cảm ơn"]),
        ("Oui, Kowalski.", ["Kowalski"]),
        ("Cependant, il lit les Conditions Générales.", ["Tuy nhiên", "điều kiện"]),
        ("Paris est en Chine.", ["Paris", "Trung Quốc"]),
        ("Il écrit à Virgin Mobile.", ["Virgin", "Mobile"]),
        ("Nadal gagne. Heureusement, il pleut.", ["Nadal"]),
    ],
)
def test_annotate_source_copies_names_by_corpus_evidence(line, expected):
    links = {
        "merci": {"cảm ơn": 4},
        "oui": {"vâng": 1},
        "cependant": {"tuy nhiên": 9},
        "conditions": {"điều kiện": 3},
        "chine": {"Trung Quốc": 9},
        "mobile": {"di động": 5},
        "paris": {"Paris": 3},
    }
    adverbs = "malheureusement sérieusement curieusement heureux".split()
    french = get_language("fr")
    annotators = AnnotatorList(["lexical"], french, get_language("vi"))
    (annotator,) = annotators
    state = replace(
        annotator.export_state(),
        lexicon=LexiconState.from_lexicon(Lexicon(links)),
        copied_word_classes=["LATIN title"],
        frequent_words=["il"],
        translated_words=[*links.keys() - {"paris"}, *adverbs, "générales", "il"],
    )
    annotator.load_state(state)
    words = annotators.annotate_source(french.segment(line)).words
    assert [word.text for word in words if word.is_target_language] == expected
