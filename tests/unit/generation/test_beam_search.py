import pytest
from fairseq.sequence_generator import SequenceGenerator
from torch.testing import assert_close

from ldnmt_fairseq.generation.logits_processors.length import OutputLimits
from tests.helpers import models
from tests.helpers.search import run_beam_search


@pytest.mark.parametrize(
    ("beam", "lenpen", "model_count", "arch"),
    [
        (1, 1, 2, "tagged"),
        (4, 1, 1, "tagged"),
        (5, 0.6, 2, "tagged"),
        (9, 2, 1, "tagged"),
        (4, 1, 1, "lexical"),
        (4, 1, 1, "template"),
        (4, 1, 1, "prototype"),
        (4, 1, 2, "similarity"),
    ],
)
def test_beam_search_equals_fairseq_generator(beam, lenpen, model_count, arch):
    ensemble = [
        models.increase_eos_probability(
            models.build_model(factor_count=1, seed=seed, copying=seed == 1, arch=arch)
        )
        for seed in range(model_count)
    ]
    batch = models.build_batch(30, factor_count=1, auxiliary=models.needs_auxiliary(arch))
    actual = run_beam_search(ensemble, batch, beam, OutputLimits(0, 40, min_length=2), lenpen)
    options = {"beam_size": beam, "max_len_b": 40, "len_penalty": lenpen, "min_len": 2}
    expected = SequenceGenerator(ensemble, models.build_vocabulary(), **options).generate(
        ensemble, batch
    )
    assert (
        len({len(hypothesis["tokens"]) for hypotheses in expected for hypothesis in hypotheses}) > 2
    )
    for key in ("tokens", "score", "positional_scores"):
        assert_close(
            *(
                [[h[key] for h in hypotheses] for hypotheses in results]
                for results in (actual, expected)
            ),
            atol=1e-4,
            rtol=1e-4,
        )


def test_beam_search_shrinks_batch_to_bucketed_sizes(monkeypatch):
    model, batch_sizes = models.increase_eos_probability(models.build_model()), []
    step = model.decoder.decode_step
    monkeypatch.setattr(
        model.decoder, "decode_step", lambda t, s: batch_sizes.append(len(t)) or step(t, s)
    )
    run_beam_search([model], models.build_batch(50), 2, OutputLimits(1, 5))
    assert len(set(batch_sizes)) > 3
    assert set(batch_sizes) <= {*range(1, 9), 10, 12, 14, 16, 20, 24, 28, 32, 40, 48, 50}
