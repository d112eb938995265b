import logging

import pytest
import torch
from fairseq.data.encoders import TOKENIZER_REGISTRY

from ldnmt_fairseq.artifacts.directories import DatasetPaths
from ldnmt_fairseq.data.directory import FairseqDirectory
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.tasks.config import TaggedTranslationConfig
from ldnmt_fairseq.tasks.validation_metrics import ValidationMetrics
from tests.helpers.fairseq_config import IGNORE_HYDRA_WARNINGS, build_task
from tests.helpers.paths import FIXTURE_DIRECTORY

pytestmark = IGNORE_HYDRA_WARNINGS

DATA_DIRECTORY = FIXTURE_DIRECTORY / "format1/data"


def build_directory():
    return FairseqDirectory(DatasetPaths(DATA_DIRECTORY, "zh", "vi"))


def build_validation(**options):
    return ValidationMetrics(TaggedTranslationConfig(**options), build_directory())


def test_validation_translates_only_with_bleu_option():
    assert not build_validation().needs_translation
    assert build_validation(eval_bleu_print_samples=True).needs_translation


def test_validation_logs_samples(caplog):
    with caplog.at_level(logging.INFO):
        build_validation(eval_bleu_print_samples=True).compute_counts(["un chat"], ["le chat"])
    assert caplog.messages == ["example hypothesis: un chat", "example reference: le chat"]


@pytest.mark.parametrize(("is_tokenized", "token_count"), [(False, 3), (True, 2)])
def test_validation_applies_eval_tokenized_bleu(is_tokenized, token_count):
    validation = build_validation(eval_tokenized_bleu=is_tokenized)
    assert validation.compute_counts(["un chat."], ["le chat."])["_bleu_0"] == token_count


def test_validation_applies_detokenizer(monkeypatch):
    class JoiningTokenizer:
        def __init__(self, config):
            self.separator = config.separator

        def decode(self, line):
            return line.replace(" ", self.separator)

    monkeypatch.setitem(TOKENIZER_REGISTRY, "join", JoiningTokenizer)
    validation = build_validation(eval_bleu_detok="join", eval_bleu_detok_args='{"separator": "-"}')
    assert validation.decode_target(torch.tensor([4, 5])) == "-".join(
        build_directory().target_vocabulary.symbols[4:6]
    )


def test_validation_rejects_unknown_detokenizer_option():
    with pytest.raises(InputError, match="Did you mean 'target_lang'"):
        build_validation(eval_bleu_detok="moses", eval_bleu_detok_args='{"target_lan": "fr"}')


def test_record_scores_rejects_unknown_checkpoint_metric(tmp_path):
    task = build_task("train", DATA_DIRECTORY, "--best-checkpoint-metric=blue")
    validation = ValidationMetrics(task.cfg, task.directory)
    with pytest.raises(InputError, match="unknown --best-checkpoint-metric 'blue'"):
        validation.record_scores(tmp_path / "validation.jsonl", {"loss": 1, "num_updates": 1})
