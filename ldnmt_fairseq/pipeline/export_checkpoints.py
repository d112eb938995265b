"""`ldnmt export`: a model directory or a stock checkpoint, from checkpoints of fairseq-train."""

import logging
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ldnmt_fairseq.artifacts.checkpoint import Checkpoint, read_checkpoint, write_checkpoint
from ldnmt_fairseq.artifacts.directories import MODEL_FILENAME
from ldnmt_fairseq.artifacts.integrity import read_stored_json
from ldnmt_fairseq.artifacts.manifest import Manifest
from ldnmt_fairseq.artifacts.records import TRAINING_RECORD_FILENAME, TrainingRecord
from ldnmt_fairseq.artifacts.run_directory import build_model_output
from ldnmt_fairseq.data.directory import DatasetDirectory
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.models.loading import restore_model
from ldnmt_fairseq.models.stock_conversion import convert_to_stock_checkpoint
from ldnmt_fairseq.pipeline.dev_scorer import DevScorer
from ldnmt_fairseq.pipeline.export import (
    StagedModel,
    TuningGrids,
    load_weights,
    select_tuning_grids,
)
from ldnmt_fairseq.pipeline.system_config import PLUGIN_DIRECTORY
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.utils.overwriting import OutputFile, require_distinct_from_inputs

logger = logging.getLogger(__name__)

_COMMAND = "export"
_INPUT_NAMES_KEY = "converted_checkpoints"


def export_model_directory(
    checkpoint_paths: Sequence[Path], data_path: Path, output_path: Path, *, tune: bool = True
) -> None:
    """Write the average of `checkpoint_paths` as the model directory `output_path`.

    Args:
        checkpoint_paths: Checkpoints of a training on `data_path`.
        data_path: A data directory of `ldnmt prepare`.
        output_path: Is replaced only if it is an earlier export that does not score higher on dev.
        tune: Whether to tune the search options that have their default value on the dev set.
    """
    dataset_directory, output = DatasetDirectory(data_path), build_model_output(output_path)
    if not dataset_directory.paths.get_reference_path("valid").exists():
        raise InputError(f"--data {data_path} has no dev set; pass DIR/data of `ldnmt prepare`")
    output.require_replaceable()
    require_distinct_from_inputs(output_path / MODEL_FILENAME, checkpoint_paths)
    if output.is_written():
        _require_earlier_export(output_path, dataset_directory)
    checkpoint = _load_average(checkpoint_paths, dataset_directory)
    tuning_grids = _select_unset_grids(checkpoint["cfg"]["model"]) if tune else {}
    record = TrainingRecord([], [path.name for path in checkpoint_paths], command=_COMMAND)
    metric = get_language(dataset_directory.paths.tgt).primary_metric
    with output.write() as directory:
        staged_model = StagedModel(directory, output_path, DevScorer(dataset_directory), metric)
        staged_model.copy_files(dataset_directory, checkpoint_paths[0].parent)
        summary = staged_model.write_model(checkpoint, tuning_grids, record)
    logger.info("wrote %s from %s", output_path, summary)


def export_stock_checkpoint(
    checkpoint_paths: Sequence[Path], data_path: Path, output_path: Path
) -> None:
    """Write the average of `checkpoint_paths` as a checkpoint of fairseq's own Transformer."""
    dataset_directory = DatasetDirectory(data_path)
    output = OutputFile(output_path, _COMMAND, _is_converted_checkpoint)
    output.require_replaceable(checkpoint_paths)
    checkpoint = _load_average(checkpoint_paths, dataset_directory)
    stock_checkpoint = convert_to_stock_checkpoint(checkpoint, dataset_directory)
    stock_checkpoint[_INPUT_NAMES_KEY] = [path.name for path in checkpoint_paths]
    with output.write() as staging_path:
        write_checkpoint(stock_checkpoint, staging_path)
    # The plugin makes torch's restricted loader accept the `Namespace` in a stock checkpoint.
    converter_flags = {
        "--model_path": output_path,
        "--data_dir": data_path,
        "--user_dir": PLUGIN_DIRECTORY,
    }
    logger.info(
        "wrote %s; decode it with a length penalty of %g. For CTranslate2, run:\n"
        "  ct2-fairseq-converter %s --output_dir DIR",
        output_path,
        checkpoint["cfg"]["model"]["lenpen_scale"],
        shlex.join(str(item) for pair in converter_flags.items() for item in pair),
    )


def _require_earlier_export(path: Path, dataset_directory: DatasetDirectory) -> None:
    remedy = "move it, or choose another --out"
    if read_stored_json(path / TRAINING_RECORD_FILENAME, TrainingRecord).command != _COMMAND:
        raise InputError(f"{path} contains a model of `ldnmt train`; {remedy}")
    if Manifest.load(path).fingerprint != dataset_directory.manifest.fingerprint:
        raise InputError(f"{path} was not trained on {dataset_directory.paths.path}; {remedy}")


def _load_average(paths: Sequence[Path], dataset_directory: DatasetDirectory) -> Checkpoint:
    """Average `paths`. A single checkpoint of `--uses-ema` gives the weights that it validated."""
    for path in paths:
        checkpoint = read_checkpoint(path)
        try:
            _require_translation_task(checkpoint)
            restore_model(checkpoint, dataset_directory)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
    use_ema = len(paths) == 1 and checkpoint["cfg"]["task"].get("uses_ema", False)
    return load_weights(paths, use_ema=use_ema)


def _require_translation_task(checkpoint: Checkpoint) -> None:
    config = (checkpoint["cfg"] or {}).get("task")
    task_name = config.get("_name") if isinstance(config, dict) else getattr(config, "task", None)
    if task_name not in ("tagged_translation", "translation"):
        raise InputError(f"expected --task tagged_translation or translation, got {task_name}")


def _select_unset_grids(config: Any) -> TuningGrids:
    """Return the grids whose option has the first value, which is its default."""
    if not isinstance(config, dict):  # a stock architecture
        return {}
    grids = select_tuning_grids(config["_name"], [])
    return {name: grid for name, grid in grids.items() if config.get(name, grid[0]) == grid[0]}


def _is_converted_checkpoint(path: Path) -> bool:
    try:
        return _INPUT_NAMES_KEY in read_checkpoint(path, device="meta")
    except InputError:
        return False
