"""BLEU and chrF during training, from counts that add up over batches and devices."""

import logging
from argparse import Namespace
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from fairseq.data.encoders import TOKENIZER_REGISTRY, build_tokenizer
from fairseq.logging import metrics
from fairseq.logging.meters import MetersDict
from fairseq.registry import REGISTRIES
from fairseq.utils import strip_pad
from sacrebleu.metrics import BLEU
from torch import Tensor

from ldnmt_fairseq.artifacts.validation_log import TRANSLATION_METRICS, append_validation_record
from ldnmt_fairseq.compat.private_apis import (
    compute_score_from_statistics,
    extract_corpus_statistics,
    get_run_option,
)
from ldnmt_fairseq.data.batching import Sample
from ldnmt_fairseq.data.directory import FairseqDirectory
from ldnmt_fairseq.data.vocabulary import PAD
from ldnmt_fairseq.errors import InputError, require_choice
from ldnmt_fairseq.evaluation.metrics import build_text_metrics
from ldnmt_fairseq.tasks.config import TaggedTranslationConfig
from ldnmt_fairseq.tasks.flag_validation import parse_mapping, parse_search_options, validate_key
from ldnmt_fairseq.text.languages import get_language

logger = logging.getLogger(__name__)

# Differs from `<unk>`, so that an unknown word in a hypothesis never matches.
_UNKNOWN_REFERENCE_SYMBOL = "UNKNOWNINREF"
_BLEU_OPTION_DEFAULTS = {
    name: default
    for name, default in vars(TaggedTranslationConfig()).items()
    if name.startswith("eval_")
}


class ValidationMetrics:
    """Applies the `--eval-bleu` family of options, and logs the scores of each subset.

    Attributes:
        needs_translation: Whether any of these options is set, or the checkpoint metric is one
            of `TRANSLATION_METRICS`.
        search_options: The `GenerationConfig` of `--eval-bleu-args`.
    """

    def __init__(self, cfg: TaggedTranslationConfig, directory: FairseqDirectory) -> None:
        self._checkpoint_metric = get_run_option(cfg, "checkpoint.best_checkpoint_metric") or "loss"
        self.needs_translation = self._checkpoint_metric in TRANSLATION_METRICS or any(
            getattr(cfg, name) != default for name, default in _BLEU_OPTION_DEFAULTS.items()
        )
        self.search_options = parse_search_options(cfg.eval_bleu_args)
        self._directory = directory
        self._post_process = cfg.eval_bleu_remove_bpe
        self._tokenizer = _build_detokenizer(cfg)
        self._logs_samples = cfg.eval_bleu_print_samples
        self._metrics = build_text_metrics(get_language(directory.paths.tgt))
        if cfg.eval_tokenized_bleu:
            self._metrics["bleu"] = BLEU(tokenize="none", force=True)
        self._subsets = (get_run_option(cfg, "dataset.valid_subset") or "valid").split(",")
        self.reset_subsets()

    def reset_subsets(self) -> None:
        """Start a validation. fairseq does not name a subset to the task, but keeps their order."""
        self._remaining_subsets = iter(self._subsets)

    def compute_batch_counts(
        self, hypothesis_ids: Sequence[Tensor], sample: Sample
    ) -> dict[str, int]:
        """Return the metrics' counts for the best hypothesis of each sentence in `sample`."""
        hypotheses = list(map(self.decode_target, hypothesis_ids))
        references = sample.get("references") or [
            self.decode_target(strip_pad(target, PAD), _UNKNOWN_REFERENCE_SYMBOL)
            for target in sample["target"]
        ]
        return self.compute_counts(hypotheses, references)

    def compute_counts(
        self, hypotheses: Sequence[str], references: Sequence[str]
    ) -> dict[str, int]:
        """Return the metrics' counts. fairseq does not print keys that begin with an underscore."""
        if self._logs_samples:
            logger.info("example hypothesis: %s", hypotheses[0])
            logger.info("example reference: %s", references[0])
        return {
            f"_{name}_{index}": count
            for name, metric in self._metrics.items()
            for index, count in enumerate(extract_corpus_statistics(metric, hypotheses, references))
        }

    def log_scores(self, outputs: Sequence[Mapping[str, Any]]) -> None:
        """Add the counts in the logging `outputs` of all ranks to fairseq's meters."""
        first_output = outputs[0] if outputs else {}
        for name in self._metrics:
            if keys := [key for key in first_output if key.startswith(f"_{name}_")]:
                for key in keys:
                    metrics.log_scalar(key, int(sum(output[key] for output in outputs)))
                metrics.log_derived(name, partial(self._compute_score, name, keys))

    def record_scores(self, log_path: Path, stats: Mapping[str, Any]) -> None:
        """Append the `stats` of the next subset to the validation log."""
        require_choice("--best-checkpoint-metric", self._checkpoint_metric, stats)
        scores = {
            key: float(stats[key]) for key in ("nll_loss", *TRANSLATION_METRICS) if key in stats
        }
        subset = next(self._remaining_subsets)
        append_validation_record(log_path, subset, stats["num_updates"], scores, self._subsets[-1])

    def decode_target(self, token_ids: Tensor, unknown_symbol: str = "<unk>") -> str:
        """Return the text that is scored, after `--eval-bleu-remove-bpe` and detokenization."""
        text = self._directory.decode_target(token_ids, self._post_process, unknown_symbol)
        return self._tokenizer.decode(text)

    def _compute_score(self, name: str, keys: list[str], meters: MetersDict) -> float:
        statistics = [int(meters[key].sum) for key in keys]
        return round(compute_score_from_statistics(self._metrics[name], statistics), 2)


def _build_detokenizer(cfg: TaggedTranslationConfig) -> Any:
    require_choice("--eval-bleu-detok", cfg.eval_bleu_detok, TOKENIZER_REGISTRY)
    options = parse_mapping("--eval-bleu-detok-args", cfg.eval_bleu_detok_args)
    config_class = REGISTRIES["tokenizer"]["dataclass_registry"].get(cfg.eval_bleu_detok)
    for key in options if config_class else ():
        validate_key("--eval-bleu-detok-args", key, vars(config_class()))
    try:
        return build_tokenizer(Namespace(tokenizer=cfg.eval_bleu_detok, **options))
    except ImportError as error:
        raise InputError(f"--eval-bleu-detok {cfg.eval_bleu_detok}: {error}") from None
