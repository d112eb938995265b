"""Exporting a run's checkpoints as a self-contained model directory."""

import logging
import shutil
from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from fairseq.models import MODEL_DATACLASS_REGISTRY

from ldnmt_fairseq.artifacts.checkpoint import (
    Checkpoint,
    average_checkpoints,
    write_checkpoint,
)
from ldnmt_fairseq.artifacts.directories import (
    MODEL_FILENAME,
    VALIDATION_LOG_FILENAME,
)
from ldnmt_fairseq.artifacts.records import TRAINING_RECORD_FILENAME, TrainingRecord, write_record
from ldnmt_fairseq.artifacts.run_directory import RunDirectory
from ldnmt_fairseq.artifacts.validation_log import TRANSLATION_METRICS
from ldnmt_fairseq.data.directory import DatasetDirectory
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.pipeline.checkpoint_selection import select_checkpoints
from ldnmt_fairseq.pipeline.dev_scorer import DevScorer
from ldnmt_fairseq.pipeline.output_tracking import discard_outputs
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.utils.config_fields import get_tuning_grids
from ldnmt_fairseq.utils.flags import format_flag, split_flag_values

logger = logging.getLogger(__name__)

type TuningGrids = Mapping[str, Sequence[float]]

# In points of BLEU or chrF. Rounding in int8 or bf16 arithmetic moves a score by this much.
_SCORE_TOLERANCE = 0.1


class WorseModelError(InputError):
    """The staged model scores lower on the dev set than the one that it would replace."""


def select_tuning_grids(architecture: str, training_flags: Sequence[str]) -> TuningGrids:
    """Return the grids of the options that neither the user nor the system's settings have set."""
    if (config_class := MODEL_DATACLASS_REGISTRY.get(architecture)) is None:
        return {}
    flag_values, grids = split_flag_values(training_flags), get_tuning_grids(config_class)
    return {name: grid for name, grid in grids.items() if format_flag(name) not in flag_values}


def export_model(
    run: RunDirectory, args: Namespace, user_flags: Sequence[str], tuning_grids: TuningGrids
) -> None:
    """Write the run's model directory, unless its current model scores higher on the dev set.

    Args:
        run: The run directory.
        args: The parsed arguments of fairseq-train.
        user_flags: The flags to record in the model directory.
        tuning_grids: The search options to tune on the dev set, in this order.
    """
    try:
        summary = _write_model(run, args, user_flags, tuning_grids)
    except WorseModelError as error:
        logger.warning("%s", error)
    else:
        logger.info("wrote %s from %s", run.model_path, summary)


def _write_model(
    run: RunDirectory, args: Namespace, user_flags: Sequence[str], tuning_grids: TuningGrids
) -> str:
    dataset_directory = DatasetDirectory(run.data_path)
    device, precision = "cpu" if args.cpu else None, getattr(args, "precision", "auto")
    scorer = DevScorer(dataset_directory, device, precision)
    metric = args.best_checkpoint_metric
    if not (is_text_metric := metric in TRANSLATION_METRICS):
        metric = get_language(dataset_directory.paths.tgt).primary_metric

    with run.get_model_output().write() as directory:
        staged_model = StagedModel(directory, run.model_path, scorer, metric)
        staged_model.copy_files(dataset_directory, run.checkpoints_path)
        best_path, averaged_paths = select_checkpoints(args)
        paths, checkpoint = [best_path], load_weights([best_path], use_ema=args.store_ema)
        # An EMA is an average already, and the loss of an average is not measured.
        if len(averaged_paths) > 1 and is_text_metric and not args.store_ema:
            average = load_weights(averaged_paths, use_ema=False)
            if staged_model.score_checkpoint(average) >= staged_model.score_checkpoint(checkpoint):
                paths, checkpoint = averaged_paths, average
        record = TrainingRecord(list(user_flags), [path.name for path in paths])
        summary = staged_model.write_model(checkpoint, tuning_grids, record)
        discard_outputs(run)
    return summary


@dataclass(frozen=True)
class StagedModel:
    """A model directory that is being written.

    Attributes:
        directory: The staging directory.
        destination: The model directory that it will replace.
        scorer: Scores on the dev set.
        metric: `bleu` or `chrf`.
    """

    directory: Path
    destination: Path
    scorer: DevScorer
    metric: str

    def copy_files(self, dataset_directory: DatasetDirectory, checkpoint_directory: Path) -> None:
        """Copy the text processing files, and the validation log if there is one."""
        for path in dataset_directory.paths.list_text_processing_files():
            shutil.copyfile(path, self.directory / path.name)
        if (log_path := checkpoint_directory / VALIDATION_LOG_FILENAME).exists():
            shutil.copyfile(log_path, self.directory / VALIDATION_LOG_FILENAME)

    def score_checkpoint(self, checkpoint: Checkpoint, metric: str | None = None) -> float:
        return self.scorer.score_checkpoint(checkpoint, self.directory, metric or self.metric)

    def write_model(
        self, checkpoint: Checkpoint, tuning_grids: TuningGrids, record: TrainingRecord
    ) -> str:
        """Tune and write `checkpoint`, write `record` with its dev score, and return a summary.

        Raises:
            WorseModelError: The model in `destination` scores higher.
        """
        # Tuned on BLEU in every language, because chrF rewards overlong output.
        checkpoint = _tune_options(
            checkpoint, tuning_grids, partial(self.score_checkpoint, metric="bleu")
        )
        score = self.score_checkpoint(checkpoint)
        if (self.destination / MODEL_FILENAME).exists():
            _require_no_regression(self.scorer, self.destination, self.metric, score)
        write_checkpoint(checkpoint, self.directory / MODEL_FILENAME)
        setattr(record, f"dev_{self.metric}", round(score, 2))
        write_record(self.directory / TRAINING_RECORD_FILENAME, record)
        return f"{len(record.checkpoints)} checkpoint(s); dev {self.metric} {score:.2f}"


def load_weights(paths: Sequence[Path], *, use_ema: bool) -> Checkpoint:
    """Average `paths`, and remove the training state and machine-specific paths."""
    checkpoint = average_checkpoints(paths)
    ema_weights = checkpoint["extra_state"].pop("ema", None)
    checkpoint["extra_state"].pop("ema_fp32_params", None)
    if use_ema and ema_weights:
        checkpoint["model"] = {name: weight.float() for name, weight in ema_weights.items()}
    cfg = checkpoint["cfg"]
    cfg["common"]["user_dir"] = cfg["task"]["start_from"] = None
    cfg["task"]["data"] = cfg["checkpoint"]["save_dir"] = "."
    # `from_pretrained` restores the stored task, which must decode as `Translator` does.
    cfg["task"] |= {"_name": "tagged_translation", "precision": "auto"}
    return checkpoint


def _tune_options(
    checkpoint: Checkpoint,
    tuning_grids: TuningGrids,
    score_checkpoint: Callable[[Checkpoint], float],
) -> Checkpoint:
    for name, grid in tuning_grids.items():
        cfg = checkpoint["cfg"]
        variants = [
            checkpoint | {"cfg": cfg | {"model": cfg["model"] | {name: value}}} for value in grid
        ]
        checkpoint = max(variants, key=score_checkpoint)
    return checkpoint


def _require_no_regression(
    scorer: DevScorer, directory: Path, metric: str, new_score: float
) -> None:
    # Measured again, because the recorded score may come from another release or device.
    old_score = scorer.score_model(directory, metric)
    if new_score < old_score - _SCORE_TOLERANCE:
        raise WorseModelError(
            f"kept {directory}: its dev {metric} is {old_score:.2f}, and that of the new "
            f"checkpoints is {new_score:.2f}. To export them anyway, move it and repeat the command"
        )
