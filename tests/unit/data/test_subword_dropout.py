import numpy as np

from ldnmt_fairseq.data.subword_dropout import SubwordDropout
from ldnmt_fairseq.data.vocabulary import EOS, Vocabulary


def test_subword_dropout_preserves_spelling_and_factors():
    vocabulary = Vocabulary()
    merged, left, right = map(vocabulary.add_symbol, ["▁ab", "▁a", "b"])
    sentence = np.array([[merged, -2], [right, -3], [EOS, -1]])
    split = SubwordDropout(vocabulary, 1.0)(sentence, np.random.default_rng(0))
    assert split.tolist() == [[left, -2], [right, -2], [right, -3], [EOS, -1]]
