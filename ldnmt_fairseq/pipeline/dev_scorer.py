"""Scoring the candidates of an export on the dev set."""

from pathlib import Path

from ldnmt_fairseq.artifacts.checkpoint import (
    Checkpoint,
    write_checkpoint,
)
from ldnmt_fairseq.artifacts.directories import (
    MODEL_FILENAME,
)
from ldnmt_fairseq.data.directory import DatasetDirectory
from ldnmt_fairseq.data.split_loader import SplitLoader
from ldnmt_fairseq.evaluation.metrics import build_text_metrics
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.translator import Translator
from ldnmt_fairseq.utils.text_io import read_lines


class DevScorer:
    """Scores models on the dev set, and translates it once for each variant of a checkpoint."""

    def __init__(
        self,
        dataset_directory: DatasetDirectory,
        device: str | None = None,
        precision: str = "auto",
    ) -> None:
        self._sources = SplitLoader(dataset_directory).load_stored_sources("valid")
        self._references = read_lines(dataset_directory.paths.get_reference_path("valid"))
        self._metrics = build_text_metrics(get_language(dataset_directory.paths.tgt))
        self._device = device
        self._precision = precision
        self._hypotheses: dict[tuple[int, str], list[str]] = {}

    def score_model(self, directory: Path, metric: str) -> float:
        """Return the `metric` (bleu or chrf) of the model in `directory`."""
        return self._compute_score(self._translate_sources(directory), metric)

    def score_checkpoint(self, checkpoint: Checkpoint, directory: Path, metric: str) -> float:
        """Score `checkpoint`, writing it to the model `directory` if it must be decoded."""
        variant = id(checkpoint["model"]), str(checkpoint["cfg"]["model"])
        if variant not in self._hypotheses:
            write_checkpoint(checkpoint, directory / MODEL_FILENAME)
            self._hypotheses[variant] = self._translate_sources(directory)
        return self._compute_score(self._hypotheses[variant], metric)

    def _translate_sources(self, directory: Path) -> list[str]:
        translator = Translator(
            directory, device=self._device, precision=self._precision, constrained=False
        )
        return translator.translate_encoded(self._sources)

    def _compute_score(self, hypotheses: list[str], metric: str) -> float:
        return self._metrics[metric].corpus_score(hypotheses, [self._references]).score
