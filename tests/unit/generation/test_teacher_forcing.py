from argparse import Namespace
from dataclasses import replace

import pytest
import torch
from fairseq.dataclass.configs import GenerationConfig
from torch.testing import assert_close

from ldnmt_fairseq.data.batching import build_decoder_input, pad_batch
from ldnmt_fairseq.data.source_tensor import count_source_tokens
from ldnmt_fairseq.generation.hypothesis import DecodedSentence
from ldnmt_fairseq.generation.teacher_forcing import compute_cross_attention, compute_gate_values
from tests.helpers import models
from tests.helpers.search import build_hypothesis
from tests.helpers.tensors import TOLERANCES


@pytest.mark.parametrize("arch", ["lexical", "template"])
def test_cross_attention_equals_incremental_attention_over_source_tokens(arch):
    model = models.build_model(arch=arch)
    model.prepare_for_inference_(Namespace(generation=GenerationConfig(print_alignment="hard")))
    dataset = models.build_dataset(9, auxiliary=models.needs_auxiliary(arch))
    weights = compute_cross_attention(model, dataset.sources, dataset.targets)
    layers = model.decoder.layers
    assert weights.shape == (
        9,
        len(layers),
        layers[0].cross_attention.head_count,
        max(map(len, dataset.targets)),
        max(map(count_source_tokens, dataset.sources)),
    )
    source, target, state = dataset.sources[2], dataset.targets[2], {}
    decoder_input = build_decoder_input(pad_batch([target]))
    with torch.no_grad():
        encoder_output = model.encoder(pad_batch([source]))
        steps = [
            model.decoder(decoder_input[:, : step + 1], encoder_output, state)[1]["attn"][0][0, 0]
            for step in range(len(target))
        ]
    actual = weights[2, -1, :, : len(target), : count_source_tokens(source)].mean(0)
    assert_close(actual, torch.stack(steps), **TOLERANCES)


def test_gate_values_of_line_concatenate_those_of_its_sentences():
    model, dataset = models.build_model(arch="similarity"), models.build_dataset(3, auxiliary=True)
    pairs = list(map(DecodedSentence, dataset.sources, dataset.targets, strict=True))

    def compute_values(*lines):
        hypotheses = [replace(build_hypothesis([]), parts=tuple(parts)) for parts in lines]
        return compute_gate_values(model, hypotheses)

    first, second, third = (compute_values([pair])[0] for pair in pairs)
    assert len(first) == len(dataset.targets[0]) - 1
    actual = compute_values(pairs[:2], [], pairs[2:])
    assert_close(actual, [first + second, [], third], **TOLERANCES)
