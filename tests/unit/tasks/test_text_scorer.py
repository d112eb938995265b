from types import SimpleNamespace

import pytest
import sacrebleu
from fairseq import scoring

from ldnmt_fairseq.tasks.text_scorer import install_text_scorer
from tests.helpers.fairseq_config import IGNORE_HYDRA_WARNINGS, build_config

pytestmark = IGNORE_HYDRA_WARNINGS

PAIRS = {
    "zh": ("他们已经买了很多水果。", "他们已经买了一些水果。"),
    "lo": ("ພວກເຂົາຊື້ໝາກໄມ້ແລ້ວ", "ພວກເຮົາຊື້ໝາກໄມ້ແລ້ວ"),
}


def build_scorer(monkeypatch, language, *flags):
    monkeypatch.setattr(scoring, "build_scorer", scoring.build_scorer)  # restored afterwards
    config = build_config("generate", "data", *flags)
    directory = SimpleNamespace(paths=SimpleNamespace(tgt=language), target_vocabulary=object())
    install_text_scorer(config.task, directory)
    scorer = scoring.build_scorer(config.scoring, directory.target_vocabulary)
    scorer.add_string(*PAIRS[language])
    return scorer


@pytest.mark.parametrize(
    ("language", "flags", "tokenizer"),
    [
        ("zh", [], "zh"),
        ("lo", ["--scoring=sacrebleu"], "char"),
        ("zh", ["--scoring=sacrebleu", "--sacrebleu-tokenizer=intl"], "intl"),
        ("zh", ["--scoring=sacrebleu", "--sacrebleu-char-level"], "char"),
    ],
)
def test_scorer_selects_tokenizer(monkeypatch, language, flags, tokenizer):
    scorer = build_scorer(monkeypatch, language, *flags)
    reference, hypothesis = PAIRS[language]
    expected = sacrebleu.corpus_bleu([hypothesis], [[reference]], tokenize=tokenizer)
    assert scorer.score() == expected.score
    assert f"|tok:{tokenizer}|" in scorer.result_string()
    assert "ORACLE" not in scorer.result_string()


@pytest.mark.parametrize("flag", ["--gen-subset=test_oracle", "--prefix-size=2"])
def test_scorer_labels_oracle_input(monkeypatch, flag):
    assert "ORACLE" in build_scorer(monkeypatch, "zh", flag).result_string()
