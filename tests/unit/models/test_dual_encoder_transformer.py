import pytest
import torch
from torch.testing import assert_close

from ldnmt_fairseq.data.source_tensor import extract_source_sequence
from ldnmt_fairseq.data.vocabulary import PAD
from tests.helpers import models
from tests.helpers.tensors import (
    TOLERANCES,
    compute_gradients,
    compute_reference_loss,
    parametrize_layouts,
)


@parametrize_layouts
def test_similarity_loss_equals_weighted_sum_of_two_passes(sentence_count):
    model, dataset = (
        models.build_model(arch="similarity", beta=0.3),
        models.build_dataset(sentence_count, auxiliary=True),
    )
    batch = dataset.collater(list(range(sentence_count)))
    loss, _, gate_sum = model(**batch["net_input"], target=batch["target"], label_smoothing=0.1)
    expected = 0
    for single_batch in (dataset.collater([index]) for index in range(sentence_count)):
        source_only_input = single_batch["net_input"] | {
            "src_tokens": extract_source_sequence(single_batch["net_input"]["src_tokens"])
        }
        expected += 0.7 * compute_reference_loss(model, single_batch, 0.1)[0]
        expected += (
            0.3
            * compute_reference_loss(model, single_batch | {"net_input": source_only_input}, 0.1)[0]
        )
    assert_close(loss, expected, **TOLERANCES)
    assert_close(
        compute_gradients(model, loss / 7), compute_gradients(model, expected / 7), **TOLERANCES
    )
    assert 0.5 < gate_sum / batch["ntokens"] < 1


@parametrize_layouts
@pytest.mark.parametrize("fusion", ["sum", "gate"])
@pytest.mark.parametrize("shared", [False, True])
def test_dual_encoder_equals_baseline_without_auxiliary_sequence(sentence_count, fusion, shared):
    dual_encoder = models.build_model(arch="template", fusion=fusion, share_encoders=shared)
    baseline = models.build_model(copying=True)
    baseline.decoder.copier = None
    baseline.load_state_dict(
        {name: dual_encoder.state_dict()[name] for name in baseline.state_dict()}
    )
    net_input = models.build_batch(sentence_count, auxiliary=True)["net_input"]
    source_ids = extract_source_sequence(net_input["src_tokens"])[..., 0]
    actual, expected = (
        dual_encoder(**net_input)[0],
        baseline(**net_input | {"src_tokens": source_ids})[0],
    )
    lacks_auxiliary = (net_input["src_tokens"][..., 0] >= 0).all(1)
    target_mask = net_input["prev_output_tokens"] != PAD
    assert torch.equal(
        actual[target_mask & lacks_auxiliary[:, None]],
        expected[target_mask & lacks_auxiliary[:, None]],
    )
    assert not torch.allclose(actual[target_mask], expected[target_mask], atol=0.1)


def test_prototype_is_weighted_sum_of_translation_embeddings():
    model = models.build_model(arch="prototype")
    source_embeddings, target_embeddings = (
        part.embedding.words.weight for part in (model.encoder, model.decoder)
    )
    known, unknown, *translations = map(models.build_vocabulary().index, ["w8", "w40", "w9", "w4"])
    prototypes = model.encoder.prototype_embedding(
        torch.tensor([known, unknown]), source_embeddings[[known, unknown]]
    )
    assert_close(
        prototypes[0],
        torch.tensor([0.5, 0.3]) @ target_embeddings[translations] + 0.2 * source_embeddings[known],
    )
    assert torch.equal(prototypes[1], source_embeddings[unknown])
