"""Length, repetition, entity, script and term processors."""

import pytest
import torch
from torch.testing import assert_close

from ldnmt_fairseq.data.vocabulary import EOS, Vocabulary
from ldnmt_fairseq.generation.logits_processors.entities import (
    EntityContinuationPenalty,
    classify_tokens,
    extract_entity_terms,
)
from ldnmt_fairseq.generation.logits_processors.length import EosPenaltyProcessor, OutputLimits
from ldnmt_fairseq.generation.logits_processors.repetition import (
    StutterPenalty,
    TrigramRepetitionPenalty,
    mark_stutter_tokens,
)
from ldnmt_fairseq.generation.logits_processors.script import (
    LatinScriptPenalty,
    map_latin_spellings,
)
from ldnmt_fairseq.generation.logits_processors.terms import TermRewardProcessor


def test_repetition_penalty_counts_trigrams_in_excess_of_source():
    prefix = torch.tensor([4, 5, 6, 4, 5, 6, 4, 5, 7, 9, 5, 8, 4, 5]).expand(2, 1, -1)
    sources = torch.tensor([[4, 5, 7, -9, 4, 5, 7], [4, 5, 7, -9, -9, -9, -9]])
    log_probs = torch.zeros(2, 1, 10)
    TrigramRepetitionPenalty(sources, 1.5).process_scores(log_probs, prefix, torch.tensor([1, 0]))
    assert log_probs[:, 0].tolist() == [[0] * 6 + [-3, -1.5, 0, 0], [0] * 6 + [-3, 0, 0, 0]]


@pytest.mark.parametrize(
    ("prefix", "penalized"),
    [
        ("▁a ▁ 2", "</s> <unk> ▁ ▁a b <cap> 0 1 2"),
        ("▁a ▁ 2 ,", "</s> <unk> ▁ ▁a b <cap> , 1 2"),
        ("▁ 2 , 0", "0 1 2"),  # the number is complete
        ("▁ 1", "1 2"),  # the source has both 1 and 10
        ("▁ 1 ,", "0 1 2"),
        ("▁ 0 2", "0 1 2"),  # another number
        ("▁a ,", ""),
        ("<cap> ▁a", "</s> <unk> ▁ ▁a <cap> , 0 1 2"),
        ("<cap> ▁a b", "b"),
        ("<cap>", ""),
    ],
)
def test_entity_penalty_prevents_truncation_and_extension(prefix, penalized):
    symbols = ["<s>", "<pad>", "</s>", "<unk>", "▁", "▁a", "b", "<cap>", ",", "0", "1", "2"]
    token_ids = {symbol: index for index, symbol in enumerate(symbols)} | {"x": -1}
    source, tokens = (
        torch.tensor([[token_ids[symbol] for symbol in line.split()]])
        for line in ("x , 2 , 0 x 1 x 1 0 , <cap> ▁a b", f"</s> {prefix}")
    )
    log_probs = torch.zeros(1, 1, len(symbols))
    EntityContinuationPenalty(source, classify_tokens(symbols), 2).process_scores(
        log_probs, tokens[None], torch.tensor([0])
    )
    assert log_probs[0, 0, 2:].tolist() == [-2 * (s in penalized.split()) for s in symbols[2:]]


def test_latin_penalty_applies_to_unsuggested_tokens_in_non_latin_target():
    target = Vocabulary()
    for symbol, count in {"<cap>": 9, "▁ab": 1, "AB": 1, "▁é": 1, "1": 1, "▁да": 30}.items():
        target.add_symbol(symbol, count)
    suggested = torch.tensor([[target.index("▁ab"), target.index("1")], [EOS, EOS]])
    log_probs = torch.zeros(2, 1, len(target))
    processor = LatinScriptPenalty(suggested, map_latin_spellings(target), 2.0)
    processor.process_scores(log_probs, torch.empty(0), torch.tensor([1, 0]))
    assert log_probs[:, 0, EOS:].tolist() == [
        [0, 0, 0, -2, -2, -2, 0, 0],
        [0, 0, 0, 0, 0, -2, 0, 0],
    ]
    target.add_symbol("▁da", 30)
    del target.is_latin_script  # cached before the counts changed
    assert map_latin_spellings(target) is None


def test_entity_terms_exclude_surrounding_punctuation():
    symbols = ["▁", "▁a", "b", "<cap>", ",", "0", "2"]
    token_ids = {symbol: index for index, symbol in enumerate(symbols)} | {"x": -1}
    sources = ("x , 2 , 0 , ▁ <cap> ▁a b", "x , x x x x x x x x")
    copyable_ids = torch.tensor(
        [[token_ids[symbol] for symbol in line.split()] for line in sources]
    )
    first, second = extract_entity_terms(copyable_ids, classify_tokens(symbols))
    assert [" ".join(symbols[token] for token in term) for term in first] == ["2 , 0", "<cap> ▁a b"]
    assert second == []


@pytest.mark.parametrize(("length", "penalty"), [(5, 8), (34, 6), (40, 4), (52, 0), (90, 0)])
def test_eos_penalty_applies_to_long_sources_and_decays_with_length(length, penalty):
    log_probs, prefix = torch.zeros(2, 1, 4), torch.zeros(2, 1, length)
    EosPenaltyProcessor(torch.tensor([3, 9, 20]), 2, 4).process_scores(
        log_probs, prefix, torch.tensor([0, 2])
    )
    assert_close(log_probs[:, 0], torch.tensor([[0.0, 0, 0, 0], [0, 0, -penalty, 0]]))


@pytest.mark.parametrize(
    ("prefix", "rewarded_token_count"),
    [
        ([5, 6, 7, 9], 3),
        ([5, 6, 9, 6, 7], 0),  # incomplete
        ([9, 8, 5, 6, 7, 5, 6, 7], 4),  # a term is rewarded once
        ([8, 9, 8, 8, 9], 2),  # or twice if it is listed twice
    ],
)
def test_term_reward_is_kept_only_for_complete_terms(prefix, rewarded_token_count):
    with torch.device("meta"):
        processor = TermRewardProcessor([[[5, 6, 7], [8], [8]], []], 4.0, 1, torch.device("cpu"))
    total_reward, sentence_indices = torch.zeros(2), torch.tensor([1, 0])
    for token in prefix:
        rewards = processor.process_scores(torch.zeros(2, 1, 10), torch.empty(0), sentence_indices)
        total_reward += rewards[:, 0, token]
        parent_beams = torch.zeros(2, 1, dtype=torch.long)
        processor.reorder_beams(sentence_indices, parent_beams, torch.full((2, 1), token))
    assert total_reward.tolist() == [0, rewarded_token_count * 4]


@pytest.mark.parametrize(
    ("step", "allowed_ids"),
    [(1, [[3, 4], [3, 4]]), (2, [[EOS, 3, 4], [EOS]]), (3, [[EOS], [EOS]])],
)
def test_output_limits_apply_to_each_sentence(step, allowed_ids):
    limits = OutputLimits(max_len_a=1, max_len_b=0, min_length=2, banned_token_ids=(0, 1))
    log_probs, prefix = torch.zeros(2, 1, 5), torch.zeros(2, 1, 1 + step)
    for processor in limits.build_processors(torch.tensor([1, 9, 3])):
        log_probs = processor.process_scores(log_probs, prefix, torch.tensor([2, 0]))
    assert [row.isfinite().nonzero()[:, 1].tolist() for row in log_probs] == allowed_ids


@pytest.mark.parametrize(
    ("source", "prefix", "penalized"),
    [
        ("", "▁và", "▁và"),
        ("", "▁có ▁thể ▁có", "▁có ▁thể"),
        ("", "<cap> ▁có b <cap> ▁có", "▁có b"),
        ("", "▁có ▁thể ▁và ▁luôn ▁có ▁thể ▁và", "▁và ▁luôn"),
        ("", "▁luôn", ""),
        ("", "▁ 1 ▁", ""),
        ("", "▁có b", ""),
        ("<cap> ▁có <cap> ▁có", "<cap> ▁có <cap>", ""),
    ],
)
def test_stutter_penalty_applies_to_immediate_repetition(source, prefix, penalized):
    vocabulary = Vocabulary()
    for symbol in "<cap> ▁và ▁có ▁thể ▁luôn b ▁ 1".split():
        vocabulary.add_symbol(symbol)
    masks = mark_stutter_tokens(vocabulary, ["luôn luôn", "có thể"])
    copyable_ids = torch.tensor([[*map(vocabulary.index, source.split()), -1]])
    prefix_ids = torch.tensor([[[EOS, *map(vocabulary.index, prefix.split())]]])
    log_probs = StutterPenalty(copyable_ids, masks, 2.0).process_scores(
        torch.zeros(1, 1, len(vocabulary)), prefix_ids, torch.tensor([0])
    )
    assert log_probs.flatten().tolist() == [
        -2 * (s in penalized.split()) for s in vocabulary.symbols
    ]
