"""Building the dataset of a split from the task's options."""

import logging
from pathlib import Path

from fairseq.utils import split_paths

from ldnmt_fairseq.artifacts.directories import ORACLE_SUFFIX
from ldnmt_fairseq.compat.private_apis import get_run_option
from ldnmt_fairseq.data.dataset import TaggedDataset
from ldnmt_fairseq.data.directory import FairseqDirectory
from ldnmt_fairseq.data.phrase_substitution import PhraseSubstitution
from ldnmt_fairseq.data.source_encoder import SourceEncoder
from ldnmt_fairseq.data.split_loader import SplitLoader, concatenate_splits
from ldnmt_fairseq.data.subword_dropout import SubwordDropout
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.tasks.config import TaggedTranslationConfig

logger = logging.getLogger(__name__)


def build_training_dataset(
    cfg: TaggedTranslationConfig, directory: FairseqDirectory, epoch: int, *, combine: bool
) -> TaggedDataset:
    """Load `--train-subset` with its per-epoch augmentations.

    Args:
        cfg: The task's options.
        directory: Supplies the vocabularies.
        epoch: Selects one of the directories in `cfg.data`, round robin. The first epoch is 1.
        combine: Whether to append the split's numbered shards.
    """
    data_paths, split = split_paths(cfg.data), cfg.train_subset
    path = Path(data_paths[(epoch - 1) % len(data_paths)])
    loader = SplitLoader(directory, path, cfg.dataset_impl)
    shards = list(map(loader.load_training_split, _select_shards(loader, split, combine=combine)))
    if cfg.upsample_primary > 1:
        if len(shards) == 1:
            raise InputError(f"--upsample-primary has no effect: {path} has no split {split}1")
        shards += shards[:1] * (cfg.upsample_primary - 1)
    sources, targets, *_ = concatenate_splits(shards)
    subword_dropout = phrase_substitution = None
    if cfg.subword_dropout:
        subword_dropout = SubwordDropout(directory.source_vocabulary, cfg.subword_dropout)
    if targets and cfg.phrase_exchange:
        vocabularies = directory.source_vocabulary, directory.target_vocabulary
        phrase_substitution = PhraseSubstitution(
            (sources, targets), loader.load_phrase_table(split), vocabularies, cfg.phrase_exchange
        )
    return TaggedDataset(
        sources,
        targets,
        training=True,
        subword_dropout=subword_dropout,
        phrase_substitution=phrase_substitution,
        seed=get_run_option(cfg, "common.seed") or 0,
    )


def build_inference_dataset(
    cfg: TaggedTranslationConfig,
    directory: FairseqDirectory,
    encoder: SourceEncoder | None,
    split: str,
    *,
    combine: bool,
) -> TaggedDataset:
    """Load `split` for validation or decoding, with its numbered shards if `combine`.

    With an `encoder`, the sources are encoded from their raw text.
    """
    loader = SplitLoader(directory, dataset_impl=cfg.dataset_impl)
    template_path = Path(cfg.templates) if cfg.templates else None
    sources, targets, references, lines = concatenate_splits(
        [
            loader.load_inference_split(shard, encoder, template_path)
            for shard in _select_shards(loader, split, combine=combine)
        ]
    )
    return TaggedDataset(sources, targets, references=references, lines=lines)


def _select_shards(loader: SplitLoader, split: str, *, combine: bool) -> list[str]:
    if split.endswith(ORACLE_SUFFIX):
        logger.warning("ORACLE: the inputs of %s contain words of their references", split)
    return loader.list_shards(split) if combine else [split]
