"""Building the command line of fairseq-train from the system's settings and the user's flags."""

import math
from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fairseq import options
from fairseq.models import MODEL_DATACLASS_REGISTRY
from omegaconf import DictConfig

import ldnmt_fairseq.tasks  # noqa: F401 (registers the task)
from ldnmt_fairseq.artifacts.checkpoint import read_checkpoint
from ldnmt_fairseq.artifacts.directories import MODEL_FILENAME, SYSTEM_FILENAME
from ldnmt_fairseq.artifacts.run_directory import RunDirectory
from ldnmt_fairseq.artifacts.validation_log import LOSS_METRICS
from ldnmt_fairseq.data.dataset import TaggedDataset
from ldnmt_fairseq.data.directory import DatasetDirectory
from ldnmt_fairseq.data.split_loader import Split, SplitLoader, concatenate_splits
from ldnmt_fairseq.errors import InputError, format_suggestion
from ldnmt_fairseq.models.config import TaggedTransformerConfig
from ldnmt_fairseq.pipeline.system_config import (
    CUSTOM_SYSTEM,
    PLUGIN_DIRECTORY,
    build_fairseq_flags,
    load_system,
)
from ldnmt_fairseq.pipeline.user_flags import UserFlags
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.utils.config_fields import list_architectural_options
from ldnmt_fairseq.utils.flags import format_flag, split_flag_values

# On a small corpus, training converges long before the default number of updates.
_MAX_EPOCH_COUNT = 60
_MAX_TIMED_EPOCH_COUNT = 200
_MIN_UPDATE_COUNT = 1500
# With fairseq's window of 10,000 updates, the EMA of a short run is mostly its initialization.
_EMA_WINDOW_FRACTION = 0.05
_MAX_EMA_WINDOW_UPDATE_COUNT = 200


def build_training_flags(run: RunDirectory, user_flags: UserFlags) -> list[str]:
    """Return the arguments of fairseq-train: the system's settings, overridden by `user_flags`."""
    settings = _load_run_settings(run, user_flags.values)

    def format_settings() -> list[str]:
        return [str(run.data_path), *build_fairseq_flags(settings, user_flags.canonical_arguments)]

    # Without the default limit, the parsed limits are the user's.
    default_update_count, settings.optimization.max_update = settings.optimization.max_update, 0
    args = parse_training_flags(format_settings())
    _fit_schedule(settings, args, default_update_count, _count_updates_per_epoch(run, args))
    if args.store_ema:
        _configure_ema(settings)
    return format_settings()


def parse_training_flags(flags: list[str]) -> Namespace:
    """Parse as fairseq-train does, but report an unknown flag without listing all known ones."""
    args, unrecognized = options.parse_args_and_arch(options.get_training_parser(), flags, True)
    for flag in split_flag_values(unrecognized):
        suggestion = format_suggestion(flag, [format_flag(name) for name in vars(args)])
        raise InputError(f"fairseq-train has no flag {flag or unrecognized[0]}.{suggestion}")
    return args


def _load_run_settings(run: RunDirectory, user_values: Mapping[str, str]) -> DictConfig:
    manifest, is_warm_start = run.read_data_manifest(), run.warm_start_path.exists()
    is_custom = manifest.system == CUSTOM_SYSTEM
    system = str(run.data_path / SYSTEM_FILENAME) if is_custom else manifest.system
    start = "baseline" if is_warm_start else "scratch"
    settings = load_system(system).compose_settings(manifest.preset, start)
    if is_warm_start:
        settings.task.start_from = str(run.warm_start_path)
    _inherit_architecture(settings, _read_inherited_options(run), user_values.get("--arch"))
    settings.common.user_dir = str(PLUGIN_DIRECTORY)
    settings.checkpoint.save_dir = str(run.checkpoints_path)
    metric = user_values.get("--best-checkpoint-metric", get_language(manifest.tgt).primary_metric)
    settings.checkpoint.best_checkpoint_metric = metric
    settings.checkpoint.maximize_best_checkpoint_metric = metric not in LOSS_METRICS
    return settings


def _read_inherited_options(run: RunDirectory) -> dict[str, Any]:
    """Return the model options of the weights that training starts from, if it has any."""
    # The last checkpoint takes precedence: an earlier release may have chosen other options.
    if run.last_checkpoint_path.exists():
        return _read_model_options(run.last_checkpoint_path)
    if not run.warm_start_path.exists():
        return {}
    if not (model_options := _read_model_options(run.warm_start_path / MODEL_FILENAME)):
        raise InputError(
            f"{run.warm_start_path} contains a stock architecture; --start-from requires one of "
            "the plugin's architectures"
        )
    return model_options


def _read_model_options(checkpoint_path: Path) -> dict[str, Any]:
    """Return an empty mapping for a stock architecture."""
    model_options = read_checkpoint(checkpoint_path)["cfg"]["model"]
    return model_options if isinstance(model_options, dict) else {}


def _inherit_architecture(
    settings: DictConfig, stored_options: Mapping[str, Any], user_architecture: str | None
) -> None:
    """Replace the architectural options in `settings.model` by those in `stored_options`."""
    architecture = user_architecture or settings.model._name
    config_class = MODEL_DATACLASS_REGISTRY.get(architecture, object)
    if not (stored_options and issubclass(config_class, TaggedTransformerConfig)):
        return
    system_options = dict(settings.model) if architecture == settings.model._name else {}
    # Different architectures have only the backbone in common.
    is_same = stored_options["_name"] == architecture
    names = list_architectural_options(config_class if is_same else TaggedTransformerConfig)
    settings.model = system_options | {name: stored_options.get(name) for name in names}
    settings.model._name = architecture
    # A system with source annotations adds copy attention to a baseline that lacks it.
    if system_options.get("copy_attention"):
        settings.model.copy_attention = True


def _count_updates_per_epoch(run: RunDirectory, args: Namespace) -> int:
    loader = SplitLoader(DatasetDirectory(run.data_path))
    shard_names = loader.list_shards(args.train_subset)
    shards = [Split(*loader.load_token_ids(name), None) for name in shard_names]
    sources, targets, *_ = concatenate_splits(shards + shards[:1] * (args.upsample_primary - 1))
    dataset = TaggedDataset(sources, targets, training=True)
    batches = dataset.batch_by_size(dataset.ordered_indices(), args.max_tokens, args.batch_size)
    return math.ceil(len(batches) / args.distributed_world_size / args.update_freq[-1])


def _fit_schedule(
    settings: DictConfig, args: Namespace, default_update_count: int, updates_per_epoch: int
) -> None:
    """Set the limits so that the learning rate reaches zero at the last saved checkpoint."""
    if args.stop_time_hours:
        settings.lr_scheduler._name = "timed_decay"
        corpus_limit = max(_MAX_TIMED_EPOCH_COUNT * updates_per_epoch, _MIN_UPDATE_COUNT)
    else:
        corpus_limit = max(_MAX_EPOCH_COUNT * updates_per_epoch, _MIN_UPDATE_COUNT)
        corpus_limit = min(corpus_limit, default_update_count)
    user_limits = filter(None, (args.max_update, args.max_epoch * updates_per_epoch))
    settings.optimization.max_update = min(user_limits, default=corpus_limit)
    if args.max_epoch:
        settings.dataset.validate_interval = settings.checkpoint.save_interval = args.max_epoch


def _configure_ema(settings: DictConfig) -> None:
    """Scale the EMA window to the run, and validate the EMA weights, because they are exported."""
    window = _EMA_WINDOW_FRACTION * settings.optimization.max_update
    window = min(max(window, 2), _MAX_EMA_WINDOW_UPDATE_COUNT)
    settings.ema = {"ema_decay": round(1 - 1 / window, 4)}
    settings.task.uses_ema = True
