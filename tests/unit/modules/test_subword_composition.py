import torch
from torch.testing import assert_close

from ldnmt_fairseq.data.vocabulary import Vocabulary
from ldnmt_fairseq.modules.subword_composition import SubwordCompositionEmbedding


def test_subword_composition_uses_most_frequent_split():
    vocabulary = Vocabulary()
    counts = {"abc": 1, "a": 9, "bc": 2, "ab": 5, "c": 5}
    abc, a, _, ab, c = (vocabulary.add_symbol(*entry) for entry in counts.items())
    embeddings, ids = torch.randn(len(vocabulary), 3), torch.tensor([abc, a])
    expected = torch.stack([embeddings[abc] + (embeddings[ab] + embeddings[c]) / 2, embeddings[a]])
    assert_close(
        SubwordCompositionEmbedding(torch.tensor(vocabulary.find_subword_splits())).eval()(
            ids, embeddings[ids], embeddings
        ),
        expected,
    )
