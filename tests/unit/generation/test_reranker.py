from types import SimpleNamespace

import torch

from ldnmt_fairseq.generation.reranker import EntityReranker
from ldnmt_fairseq.generation.search import SourceBatch
from tests.helpers.search import build_hypothesis

SYMBOLS = ["<s>", "<pad>", "</s>", "<unk>", "1", "2", "x"]
ONE, TWO, WORD = 4, 5, 6


def test_reranker_prefers_hypothesis_with_source_number():
    hypotheses = [
        build_hypothesis(token_ids, total_score / 2, total_score)
        for token_ids, total_score in (([ONE, ONE, TWO], -1.0), ([], -2.0), ([ONE, TWO], -4.5))
    ]
    batch = SourceBatch(torch.tensor([[-1, ONE, TWO, -1]]), torch.tensor([4]))
    (ranked,) = EntityReranker(torch.clone, SYMBOLS, 3.0).rerank_batch([], batch, [hypotheses])
    assert [(len(h.token_ids), h.score) for h in ranked] == [(3, -2.25), (1, -2.5), (4, -3.5)]


def test_reranker_retries_only_sentences_with_missing_number():
    def search_batch(models, batch):
        assert batch.src_tokens.tolist() == [[TWO], [ONE]]
        return [[build_hypothesis([WORD, TWO])], [build_hypothesis([WORD, WORD])]]

    reranker = EntityReranker(torch.clone, SYMBOLS, 3.0, SimpleNamespace(search_batch=search_batch))
    batch = SourceBatch(torch.tensor([[ONE], [TWO], [ONE]]), torch.ones(3))
    nbest_lists = [[build_hypothesis([token_id])] for token_id in (ONE, WORD, WORD)]
    results = reranker.rerank_batch([], batch, nbest_lists)
    assert [best.token_ids[:-1].tolist() for (best,) in results] == [[ONE], [WORD, TWO], [WORD]]
