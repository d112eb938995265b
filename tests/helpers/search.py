"""Search backends and hypotheses for tests of the generator."""

import torch

from ldnmt_fairseq.data.vocabulary import EOS
from ldnmt_fairseq.generation.beam_search import BeamSearch
from ldnmt_fairseq.generation.hypothesis import Hypothesis
from ldnmt_fairseq.generation.logits_processors.length import OutputLimits
from ldnmt_fairseq.generation.search import SourceBatch


def build_source_batch(sample):
    return SourceBatch(sample["net_input"]["src_tokens"], sample["net_input"]["src_lengths"])


def convert_to_dicts(nbest_lists):
    return [[hypothesis.to_dict() for hypothesis in nbest] for nbest in nbest_lists]


def run_beam_search(models, sample, beam_size, limits=None, length_penalty=1.0):
    """Return the results of the fast backend in fairseq's form."""
    search = BeamSearch(beam_size, limits or OutputLimits(0, 5), length_penalty)
    return convert_to_dicts(search.search_batch(models, build_source_batch(sample)))


def build_hypothesis(token_ids, score=-1.0, total_score=-1.0):
    """`token_ids` excludes EOS, which receives all of `total_score`."""
    token_scores = torch.tensor([0.0] * len(token_ids) + [total_score])
    return Hypothesis(torch.tensor([*token_ids, EOS]), torch.tensor(score), token_scores)
