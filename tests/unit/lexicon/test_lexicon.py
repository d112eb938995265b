from ldnmt_fairseq.lexicon.lexicon import Lexicon


def test_get_best_translation_excludes_counts_of_current_pair():
    lexicon = Lexicon({"a": {"x": 2}}, {"a": 2})
    assert lexicon.get_best_translation("a", 0.4, 2) == "x"
    assert lexicon.get_best_translation("a", 0.4, 2, excluded_entries=[("a", "x")]) is None


def test_confirms_translation_accepts_synonym_of_user_entry():
    lexicon = Lexicon(user_entries={"美丽": ["đẹp"], "漂亮": ["đẹp", "xinh"], "新鲜": ["tươi"]})
    assert lexicon.confirms_translation("美丽", "xinh")
    assert not lexicon.confirms_translation("美丽", "tươi")
