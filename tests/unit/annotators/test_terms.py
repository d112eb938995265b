import pytest

from ldnmt_fairseq.annotators.annotator_list import AnnotatorList
from ldnmt_fairseq.annotators.schemas import LexiconState, TermState
from ldnmt_fairseq.annotators.terms import TermAppendAnnotator
from ldnmt_fairseq.lexicon.lexicon import Lexicon
from ldnmt_fairseq.text.languages import get_language


@pytest.mark.parametrize("phrase", ["le chat", "chat dort"])
def test_term_append_prefers_user_entry_to_singleton_phrase(phrase):
    french, english = get_language("fr"), get_language("en")
    annotators = AnnotatorList(["term-append"], french, english)
    annotator = annotators.find_annotator(TermAppendAnnotator)
    lexicon = Lexicon({phrase: {"sleeps": 1}}, {phrase: 1}, {"chat": ["cat"]})
    annotator.load_state(TermState(LexiconState.from_lexicon(lexicon)))
    annotated_words = annotators.annotate_source(french.segment_phrase("le chat dort")).words
    assert [word.text for word in annotated_words] == ["le", "chat", "cat", "dort"]
