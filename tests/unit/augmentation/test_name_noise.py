import random

from ldnmt_fairseq.augmentation.name_noise import add_name_accents
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.text.languages.base import join_words
from ldnmt_fairseq.text.names import find_entities


def test_with_accents_changes_copied_name_on_both_sides():
    language, rng = get_language("xx"), random.Random(0)
    source = [
        word._replace(is_target_language=True) for word in language.segment("Ann Anna Rome BBC")
    ]
    target = language.segment("Anna , BBC , Roma , Anna")
    pairs = [tuple(map(join_words, add_name_accents(source, target, rng))) for _ in range(300)]
    names = [source.split()[1] for source, _ in pairs]
    assert pairs == [(f"Ann {n} Rome BBC", f"{n} , BBC , Roma , {n}") for n in names]
    assert 15 < len({name for name in names if not name.isascii()}) < 45
    assert all(find_entities(name) == {name} for name in names)
