"""Combinations of annotators."""

import json

import pytest

from ldnmt_fairseq.annotators.annotator_list import AnnotatorList
from ldnmt_fairseq.augmentation.base import build_training_pairs, validate_augmentations
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.lexicon.aligned_corpus import AlignedCorpus
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.text.languages.base import Word


def create_annotators(*names):
    return AnnotatorList(names, get_language("zh"), get_language("vi"))


def create_words():
    items = ("IBM", "eng"), ("买", "v"), ("3", "m"), ("电脑", "n")
    return [Word(text, False, pos) for text, pos in items]


def test_annotate_source_merges_copyable_words_factors_and_terms():
    annotators = create_annotators("lexical", "pos-tags", "term-append")
    annotators.validate_combination()
    annotators.set_glossary([("电脑", "máy")])
    source = annotators.annotate_source(create_words())
    assert [word.text for word in source.words if word.is_target_language] == ["3", "máy"]
    assert source.factors["pos"] == ["eng", "v", "m", "n", "_"]
    assert source.factors["term"] == ["_", "_", "_", "s", "t"]
    assert (source.glossary_match_count, annotators.input_spec.copies_source_words) == (1, True)


def test_annotate_source_omits_boundary_inside_term_and_does_not_copy_it():
    annotators = create_annotators("lexical", "term-append")
    annotators.set_glossary([("买3", "mua")])
    source = annotators.annotate_source(create_words())
    assert [word.text for word in source.words if word.is_target_language] == ["mua"]
    assert source.boundaries == {0: 0, 1: 1, 3: 4, 4: 5}


@pytest.mark.parametrize(
    ("names", "augmentations"),
    [
        ("pos-tags term-append", "aligned-terms guessed-terms"),
        ("lexical modifier-st", "name-noise modifier-blocks lexicon-entries"),
        ("lexical template", "name-noise template-noise lexicon-entries"),
        ("lexical similarity", "name-noise cognate-variants lexicon-entries"),
    ],
)
def test_load_state_restores_fitted_combination(names, augmentations):
    trained, restored = create_annotators(*names.split()), create_annotators(*names.split())
    target = trained.tgt.segment("IBM mua 3 máy", pos=True)
    corpus = AlignedCorpus([create_words()] * 8, [target] * 8, [("书", "sách")])
    corpus.links = [[(range(index, index + 1),) * 2 for index in range(4)]] * 8
    for pair in build_training_pairs(corpus, trained, augmentations.split()):
        source = trained.merge_training_edits(pair)
        assert {len(values) for values in source.factors.values()} == {len(source.words)}
    restored.load_state(json.dumps(trained.export_state()).encode())
    assert restored.annotate_source(create_words()) == trained.annotate_source(create_words())


@pytest.mark.parametrize(
    ("names", "reason"),
    [
        ("template modifier-st", "both set the source factor 'modifier'"),
        ("similarity term-append", "both insert the terms"),
        ("lexical code-switch", "no factor distinguishes"),
    ],
)
def test_validate_combination_rejects_conflict(names, reason):
    with pytest.raises(InputError, match=reason):
        create_annotators(*names.split()).validate_combination()


@pytest.mark.parametrize(
    ("annotator", "reason"), [("plain", "requires the annotator"), ("modifier-st", "no hints")]
)
def test_validate_augmentations_rejects_missing_dependency(annotator, reason):
    names = ["name-noise"] if annotator == "plain" else []
    with pytest.raises(InputError, match=reason):
        validate_augmentations(names, create_annotators(annotator))
