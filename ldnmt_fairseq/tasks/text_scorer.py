"""The last line of fairseq-generate on data from `ldnmt prepare`: a score of `ldnmt score`."""

from typing import Any

from fairseq.scoring import BaseScorer
from fairseq.scoring.bleu import SacrebleuConfig
from sacrebleu.metrics import BLEU
from sacrebleu.metrics.base import Metric

from ldnmt_fairseq.artifacts.directories import ORACLE_SUFFIX
from ldnmt_fairseq.compat.extension_points import install_scorer_hook
from ldnmt_fairseq.compat.private_apis import get_run_option
from ldnmt_fairseq.data.directory import DatasetDirectory
from ldnmt_fairseq.evaluation.metrics import build_text_metrics
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.text.languages.base import Language

_SCORE_DECIMALS = 2


class TextScorer(BaseScorer):
    """Scores the `D-` lines against the `T-` lines, which are the raw references.

    Args:
        metric: A sacrebleu metric.
        is_oracle: Whether the model was given words of the references.
    """

    def __init__(self, metric: Metric, *, is_oracle: bool) -> None:
        super().__init__(None)
        self._metric = metric
        self._label = " (ORACLE: the model was given words of the references)" * is_oracle

    def score(self) -> float:
        return self._metric.corpus_score(self.pred, [self.ref]).score

    def result_string(self) -> str:
        score = self._metric.corpus_score(self.pred, [self.ref])
        signature = str(self._metric.get_signature())
        return f"{score.format(_SCORE_DECIMALS)} {signature}{self._label}"


def install_text_scorer(task_config: object, directory: DatasetDirectory) -> None:
    """Replace the scorer of the running fairseq-generate, if `ldnmt score` has its metric."""
    config = get_run_option(task_config, "scoring")
    if metric := _build_metric(config, get_language(directory.paths.tgt)):
        is_oracle = bool(
            get_run_option(task_config, "dataset.gen_subset").endswith(ORACLE_SUFFIX)
            or get_run_option(task_config, "generation.prefix_size")
            or get_run_option(task_config, "generation.score_reference")
        )
        install_scorer_hook(directory.target_vocabulary, TextScorer(metric, is_oracle=is_oracle))


def _build_metric(config: Any, language: Language) -> Metric | None:
    # A scorer without a dataclass is stored as its name.
    if (name := getattr(config, "_name", config)) != "sacrebleu":
        return build_text_metrics(language).get(name)
    tokenizer = "char" if config.sacrebleu_char_level else str(config.sacrebleu_tokenizer)
    if tokenizer == SacrebleuConfig.sacrebleu_tokenizer:
        return build_text_metrics(language, lowercase=config.sacrebleu_lowercase)["bleu"]
    return BLEU(tokenize=tokenizer, lowercase=config.sacrebleu_lowercase, force=True)
