"""Teacher-forced passes over finished hypotheses, which spare the search from tracking values."""

from collections.abc import Sequence
from itertools import batched
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from fairseq.models import BaseFairseqModel
from torch import Tensor

from ldnmt_fairseq.data.batching import build_decoder_input, collate_sources, pad_batch
from ldnmt_fairseq.data.source_tensor import find_auxiliary_tokens
from ldnmt_fairseq.generation.batching import get_model_device, group_by_length
from ldnmt_fairseq.generation.hypothesis import Hypothesis
from ldnmt_fairseq.models.compatibility import is_plugin_model
from ldnmt_fairseq.modules.decoder import DecoderOutput
from ldnmt_fairseq.utils.array_types import TokenIds

_MAX_DELETION_BATCH_TOKENS = 2000  # bounds the memory of the logits


def compute_cross_attention(
    model: BaseFairseqModel, sources: Sequence[TokenIds], targets: Sequence[TokenIds]
) -> Tensor:
    """Return the weights of every decoder layer and head, with the coverage bias included.

    Args:
        model: One of the plugin's architectures.
        sources: One batch of unpadded sources, each ending with EOS.
        targets: Their translations, each ending with EOS.

    Returns:
        Shape `[batch, layers, heads, target_length, source_length]`. Row `t` is the attention
        that predicts target token `t`. The columns omit auxiliary tokens.
    """
    output = _decode_targets(model, sources, targets, need_weights=True)
    return torch.stack(output.attention_weights, 1)


@torch.no_grad()
def compute_head_attention(model: BaseFairseqModel, source: TokenIds, target: TokenIds) -> Tensor:
    """Return the cross-attention of one pair for any architecture: `[heads, target, source]`.

    fairseq's architectures report at most the mean of one layer. Without that, it is uniform.
    """
    if is_plugin_model(model):
        return compute_cross_attention(model, [source], [target])[0].flatten(0, 1)
    _, extra = _run_model(model, [source], target)
    match extra:
        case {"attn": [Tensor() as weights, *_]} | (Tensor() as weights):
            return weights
    return torch.full((1, len(target), len(source)), 1 / len(source))


@torch.no_grad()
def compute_deletion_effects(model: BaseFairseqModel, source: TokenIds, target: TokenIds) -> Tensor:
    """Return the log-probability that each target token loses if a source token is deleted.

    The result has shape `[target, source]`, without EOS and auxiliary tokens.
    """
    positions = np.flatnonzero(~find_auxiliary_tokens(source))[:-1]
    variants = [source, *(np.delete(source, position, axis=0) for position in positions)]
    batch_size = max(_MAX_DELETION_BATCH_TOKENS // max(len(source), len(target)), 1)
    target_ids = torch.as_tensor(target, device=get_model_device(model))
    losses = []
    for sources in batched(variants, batch_size, strict=False):
        logits, _ = _run_model(model, sources, target)
        expected_ids = target_ids.repeat(len(sources))
        losses.append(F.cross_entropy(logits.flatten(0, 1).float(), expected_ids, reduction="none"))
    variant_losses = torch.cat(losses).view(len(variants), -1)[:, :-1]
    return (variant_losses[1:] - variant_losses[0]).T


def compute_gate_values(
    model: BaseFairseqModel, hypotheses: Sequence[Hypothesis]
) -> list[list[float]]:
    """Return the fusion gate's weight of the source, for each hypothesis's tokens except EOS."""
    pairs = [pair for hypothesis in hypotheses for pair in hypothesis.parts]
    gate_values: dict[int, list[float]] = {}
    for indices in group_by_length([pair.source_ids for pair in pairs]):
        sources, targets = zip(*(pairs[index] for index in indices), strict=True)
        output = _decode_targets(model, sources, targets, need_weights=False)
        assert output.gate_values is not None
        rows = output.layout.from_rows(output.gate_values[:, None])[: len(indices), :, 0].tolist()
        for index, row, target in zip(indices, rows, targets, strict=True):
            gate_values[index] = row[: len(target) - 1]
    ordered_values = (gate_values[index] for index in range(len(pairs)))
    return [
        [value for _ in hypothesis.parts for value in next(ordered_values)]
        for hypothesis in hypotheses
    ]


@torch.no_grad()
def _decode_targets(
    model: BaseFairseqModel,
    sources: Sequence[TokenIds],
    targets: Sequence[TokenIds],
    *,
    need_weights: bool,
) -> DecoderOutput:
    device = get_model_device(model)
    encoder_output = model.encoder(pad_batch(sources).to(device))
    decoder_input = build_decoder_input(pad_batch(targets).to(device))
    return model.decoder.decode_sequence(decoder_input, encoder_output, need_weights=need_weights)


def _run_model(
    model: BaseFairseqModel, sources: Sequence[TokenIds], target: TokenIds
) -> tuple[Tensor, Any]:
    """Return fairseq's decoder output for `target`, given each of `sources`."""
    device = get_model_device(model)
    decoder_input = build_decoder_input(pad_batch([target] * len(sources)).to(device))
    return model(**collate_sources(sources, device), prev_output_tokens=decoder_input)
