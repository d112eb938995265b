"""Properties that every architecture must have."""

from argparse import Namespace

import pytest
import torch
from fairseq.dataclass.configs import GenerationConfig
from torch.testing import assert_close

from ldnmt_fairseq.data.vocabulary import PAD
from ldnmt_fairseq.modules.batch_layout import BatchLayout
from ldnmt_fairseq.ops import capabilities
from tests.helpers import models
from tests.helpers.search import run_beam_search
from tests.helpers.tensors import (
    TOLERANCES,
    compute_gradients,
    parametrize_architectures,
    parametrize_layouts,
)


def test_bf16_gradients_approximate_fp32():
    batch, results = models.build_batch(50), []
    for precision in ("fp32", "bf16"):
        model = models.build_model(precision=precision)
        loss, *_ = model(**batch["net_input"], target=batch["target"], label_smoothing=0.1)
        results.append(
            (loss, torch.cat([grad.flatten() for grad in compute_gradients(model, loss)]))
        )
    (loss, grad), (bf16_loss, bf16_grad) = results
    assert_close(bf16_loss, loss, rtol=2e-3, atol=0)
    assert 0 < (bf16_grad - grad).norm() < 0.05 * grad.norm()


@parametrize_layouts
@pytest.mark.parametrize("tag_mode", ["add", "concat"])
@parametrize_architectures
def test_batched_and_incremental_logits_equal_full_pass(sentence_count, tag_mode, arch):
    model = models.build_model(factor_count=2, copying=True, tag_mode=tag_mode, arch=arch)
    dataset = models.build_dataset(
        sentence_count, factor_count=2, auxiliary=models.needs_auxiliary(arch)
    )
    batch = dataset.collater(list(range(sentence_count)))
    net_input, target_mask = batch["net_input"], batch["target"] != PAD
    full_logits = model(**net_input)[0]
    single_logits = [
        model(**dataset.collater([index])["net_input"])[0][0] for index in range(sentence_count)
    ]
    assert_close(full_logits[target_mask], torch.cat(single_logits), **TOLERANCES)

    with torch.no_grad():
        state = model.decoder.create_state(model.encoder(net_input["src_tokens"]), beam_size=1)
        step_logits = [
            model.decoder.decode_step(t, state) for t in net_input["prev_output_tokens"].split(1, 1)
        ]
    assert_close(torch.cat(step_logits, 1)[target_mask], full_logits[target_mask], **TOLERANCES)


@parametrize_layouts
@parametrize_architectures
def test_forward_and_search_create_tensors_on_model_device(sentence_count, arch):
    model = models.build_model(
        1, copying=True, arch=arch, word_dropout=0.1, attention_dropout=0.1
    ).train()
    batch = models.build_batch(
        sentence_count, factor_count=1, auxiliary=models.needs_auxiliary(arch)
    )
    with torch.device("meta"):  # a tensor created without device= is meta, and raises
        loss, *_ = model(**batch["net_input"], target=batch["target"], label_smoothing=0.1)
        loss.backward()
        model.prepare_for_inference_(Namespace(generation=GenerationConfig()))
        hypotheses = run_beam_search([model], batch, beam_size=2)
    assert loss.isfinite()
    assert len(hypotheses) == sentence_count


@parametrize_architectures
def test_accelerator_path_has_no_host_synchronization(arch):
    """The meta device takes the CUDA branches, and raises wherever a tensor value is read."""
    model = (
        models.build_model(1, "bf16", copying=True, arch=arch, word_dropout=0.1).to("meta").train()
    )
    batch = models.build_batch(50, factor_count=1, auxiliary=models.needs_auxiliary(arch))
    net_input = {name: tensor.to("meta") for name, tensor in batch["net_input"].items()}
    loss, *_ = model(**net_input, target=batch["target"].to("meta"), label_smoothing=0.1)
    state = model.decoder.create_state(model.encoder(net_input["src_tokens"]), beam_size=2)
    for _ in range(2):
        logits = model.decoder.decode_step(net_input["prev_output_tokens"][:, :2], state)
    assert (logits.shape, logits.dtype) == ((50, 2, models.VOCABULARY_SIZE), torch.bfloat16)
    shapes = [(grad.shape, grad.dtype) for grad in compute_gradients(model, loss)]
    assert shapes == [(weight.shape, torch.float32) for weight in model.parameters()]


@pytest.mark.parametrize("precision", ["auto", "bf16", "fp32"])
@parametrize_architectures
@torch.no_grad()
def test_prepare_for_inference_is_idempotent(arch, precision):
    options = {"copy_scale": 2.0} if arch == "similarity" else {}
    model = models.build_model(precision=precision, arch=arch, **options)
    net_input, logits = (
        models.build_batch(3, auxiliary=models.needs_auxiliary(arch))["net_input"],
        [],
    )
    for _ in range(2):
        model.prepare_for_inference_(Namespace(generation=GenerationConfig()))
        logits.append(model(**net_input)[0])
    assert torch.equal(*logits)


@parametrize_architectures
def test_portable_operators_equal_cpu_kernels(arch, monkeypatch):
    model = models.increase_eos_probability(models.build_model(arch=arch))
    batch = models.build_batch(30, auxiliary=models.needs_auxiliary(arch))

    def compute_results():
        loss, *_ = model(**batch["net_input"], target=batch["target"], label_smoothing=0.1)
        hypotheses = run_beam_search([model], batch, beam_size=2)
        return loss, compute_gradients(model, loss / batch["ntokens"]), hypotheses

    expected = compute_results()
    monkeypatch.setattr(capabilities, "uses_cpu_kernels", lambda tensor: False)
    assert type(model.encoder(batch["net_input"]["src_tokens"]).layout) is BatchLayout
    assert_close(compute_results(), expected, **TOLERANCES)
