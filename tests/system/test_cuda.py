"""Tests that need a GPU. On a machine with one, the other command tests use it too."""

import pytest
import torch
from fairseq.utils import move_to_cuda
from torch.testing import assert_close

from ldnmt_fairseq import Translator
from ldnmt_fairseq.optim.fused_adam import FusedAdamConfig
from ldnmt_fairseq.optim.muon import Muon
from tests.helpers import models
from tests.helpers.commands import run_command
from tests.helpers.pipeline import TASK_FLAGS, build_size_flags, run_fairseq_train
from tests.helpers.text import count_exact_matches, read_lines

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


@pytest.mark.parametrize("arch", models.ARCHITECTURES)
def test_cuda_loss_and_gradients_equal_cpu(arch):
    results = []
    for move, device in ((dict, "cpu"), (move_to_cuda, "cuda")):
        model = models.build_model(1, copying=True, arch=arch).to(device)
        batch = move(models.build_batch(50, factor_count=1, auxiliary=models.needs_auxiliary(arch)))
        loss, *_ = model(**batch["net_input"], target=batch["target"], label_smoothing=0.1)
        results.append([loss, *torch.autograd.grad(loss, list(model.parameters()))])
    assert_close(*results, check_device=False, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("arch", models.ARCHITECTURES)
def test_cuda_update_has_no_host_synchronization(arch):
    model = models.build_model(1, "bf16", copying=True, arch=arch).cuda().train()
    optimizer = Muon(FusedAdamConfig(lr=[0.01]), list(model.parameters()))
    batch, losses = move_to_cuda(models.build_batch(50, 1, models.needs_auxiliary(arch))), []
    try:
        for mode in ["default", *["error"] * 5]:
            torch.cuda.set_sync_debug_mode(mode)
            optimizer.zero_grad()
            losses.append(
                model(**batch["net_input"], target=batch["target"], label_smoothing=0).loss
            )
            losses[-1].backward()
            optimizer.clip_grad_norm(1.0)
            optimizer.step()
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert losses[-1] < losses[0]


@pytest.mark.parametrize(
    "precision_flag", ["--fp16", "--amp", "--precision=bf16", "--precision=fp32"]
)
def test_cuda_training_learns_sample(sample_data, tmp_path, precision_flag):
    flags = [
        *build_size_flags(64),
        "--max-update=600",
        "--dropout=0.1",
        "--eval-bleu",
        "--validate-interval=99",
    ]
    result = run_fairseq_train(sample_data, tmp_path, *flags, precision_flag)
    assert float(result.parse_log("valid")[-1]["valid_bleu"]) > 60


@pytest.mark.parametrize("flags", [[], ["--fp16"], ["--precision=fp32"], ["--fairseq-search"]])
def test_cuda_decoding_agrees_with_cpu(sample_corpus, sample_model, sample_model_data, flags):
    sources = read_lines(sample_corpus / "test.zh")
    expected = Translator(sample_model, device="cpu", precision="fp32").translate(sources)
    result = run_command(
        "fairseq-generate",
        sample_model_data,
        *TASK_FLAGS,
        "--path",
        sample_model / "model.pt",
        *flags,
    )
    assert count_exact_matches(result.parse_field("D"), expected) >= 99
