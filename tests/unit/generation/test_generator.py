from types import SimpleNamespace

import numpy as np
import pytest
import torch

from ldnmt_fairseq.data.batching import collate_sources
from ldnmt_fairseq.data.vocabulary import EOS, Vocabulary
from ldnmt_fairseq.generation.batching import unpad_sources
from ldnmt_fairseq.generation.fairseq_backend import HardTermConstraints
from ldnmt_fairseq.generation.generator import TranslationGenerator
from ldnmt_fairseq.generation.segmentation import LineSegmenter
from tests.helpers.search import build_hypothesis

MODELS = [torch.nn.Linear(1, 1)]  # the generator reads only the device


@pytest.fixture
def vocabulary():
    vocabulary = Vocabulary()
    for symbol in ("▁", "▁甲", "▁乙", "▁。", "▁1"):
        vocabulary.add_symbol(symbol)
    return vocabulary


class EchoBackend:
    """Return each source as the best hypothesis, and its reversal as the second best."""

    def __init__(self):
        self.batches = []

    def search_batch(self, models, batch):
        self.batches.append(batch)
        sources = [source[:-1].tolist() for source in unpad_sources(batch.src_tokens)]
        return [
            [build_hypothesis(ids, -float(len(ids))), build_hypothesis(ids[::-1], -9.0)]
            for ids in sources
        ]


def encode_lines(vocabulary, *lines):
    return [vocabulary.encode_subwords(f"▁{character}" for character in line) for line in lines]


def decode_tokens(vocabulary, token_ids):
    assert token_ids[-1] == EOS
    return "".join(vocabulary[token_id].removeprefix("▁") for token_id in token_ids[:-1])


def build_generator(vocabulary):
    return TranslationGenerator(EchoBackend(), LineSegmenter(vocabulary.symbols, 50))


def test_generate_hypotheses_merges_sentences_by_rank_and_keeps_parts(vocabulary):
    sources = encode_lines(vocabulary, "甲乙乙。乙乙甲甲甲。")
    ((best, second),) = build_generator(vocabulary).generate_hypotheses(MODELS, sources)
    assert decode_tokens(vocabulary, best.token_ids) == "甲乙乙。乙乙甲甲甲。"
    assert (best.score, best.token_scores.tolist()) == (-5, [0] * 10 + [-2])
    assert decode_tokens(vocabulary, second.token_ids) == "。乙乙甲。甲甲甲乙乙"
    assert [[decode_tokens(vocabulary, ids) for ids in part] for part in second.parts] == [
        ["甲乙乙。", "。乙乙甲"],
        ["乙乙甲甲甲。", "。甲甲甲乙乙"],
    ]


def test_generate_hypotheses_does_not_search_empty_lines(vocabulary):
    generator = build_generator(vocabulary)
    ((best,),) = generator.generate_hypotheses(MODELS, encode_lines(vocabulary, ""))
    assert (decode_tokens(vocabulary, best.token_ids), best.parts) == ("", ())
    assert generator.backend.batches == []


def test_generate_hypotheses_restores_order_and_prefixes_across_batches(vocabulary):
    lines, line_counts = ["甲甲甲。乙乙乙。", "乙", "甲甲甲", "甲"], []
    generator = build_generator(vocabulary)
    results = generator.generate_hypotheses(
        MODELS,
        encode_lines(vocabulary, *lines),
        prefix_tokens=torch.tensor([[len(line) + 1] for line in lines]),
        max_tokens=6,
        progress=line_counts.append,
    )
    assert [decode_tokens(vocabulary, best.token_ids) for best, _ in results] == lines
    assert line_counts == [2, 1, 1]
    for batch in generator.backend.batches:  # also shows that the first line was not split
        assert batch.prefix_tokens[:, 0].tolist() == batch.src_lengths.tolist()


def test_generate_keeps_batch_of_caller_and_returns_dictionaries(vocabulary):
    generator = build_generator(vocabulary)
    net_input = collate_sources(encode_lines(vocabulary, "甲乙", "乙") * 2500)
    results = generator.generate(MODELS, {"net_input": net_input})
    (batch,) = generator.backend.batches
    assert batch.src_tokens.equal(net_input["src_tokens"])
    assert decode_tokens(vocabulary, results[0][1]["tokens"]) == "乙甲"
    assert results[0][1].keys() >= {"score", "positional_scores", "alignment"}


def test_term_constraints_fall_back_without_terms_and_on_failure():
    def search_batch(models, batch):
        assert batch.src_tokens[:, 0].tolist() == [5, 6]
        assert batch.constraints[:, 1].tolist() == [8, 9]
        return [[], [build_hypothesis([9])]]

    constraints = HardTermConstraints(
        SimpleNamespace(search_batch=search_batch), lambda _: [[], [[8]], [[9]]]
    )
    generator = TranslationGenerator(EchoBackend(), term_constraints=constraints)
    results = generator.generate_hypotheses(MODELS, [np.array([i, EOS]) for i in (4, 5, 6)])
    assert [nbest[0].token_ids[0] for nbest in results] == [4, 5, 9]


@pytest.mark.parametrize(
    ("lines", "expected_batch_sizes"),
    [(["甲乙乙。乙乙甲。", "甲乙甲。", "乙。"], [4]), (["", "", ""], [])],
)
def test_generate_hypotheses_batches_sentences_and_reports_lines(
    vocabulary, lines, expected_batch_sizes
):
    generator, line_counts = build_generator(vocabulary), []
    sources = encode_lines(vocabulary, *lines)
    generator.generate_hypotheses(MODELS, sources, max_tokens=20, progress=line_counts.append)
    assert [len(batch.src_tokens) for batch in generator.backend.batches] == expected_batch_sizes
    assert sum(line_counts) == len(lines)
