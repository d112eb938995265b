"""`--start-from`: initializing a new model with the weights of a trained one."""

import logging
from pathlib import Path

from torch import nn

from ldnmt_fairseq.artifacts.checkpoint import read_checkpoint
from ldnmt_fairseq.data.directory import FairseqDirectory, ModelDirectory
from ldnmt_fairseq.errors import InputError

logger = logging.getLogger(__name__)


def load_pretrained_weights(path: Path, model: nn.Module, directory: FairseqDirectory) -> None:
    """Copy the weights in the model directory `path` into `model`, whose data is `directory`.

    Parameters that the checkpoint lacks keep their random initialization, as do the embeddings of
    a factor whose vocabulary has changed.
    """
    baseline = ModelDirectory(path, directory.paths.src, directory.paths.tgt)
    if (
        baseline.source_vocabulary.strip_target_symbols()
        != directory.source_vocabulary.strip_target_symbols()
        or baseline.target_vocabulary != directory.target_vocabulary
    ):
        raise InputError(f"{path} has other dictionaries; prepare the data with --start-from")
    initial_weights = model.state_dict()
    weights = read_checkpoint(baseline.checkpoint_path)["model"]
    for name, vocabulary in baseline.factor_vocabularies.items():
        if directory.factor_vocabularies.get(name) != vocabulary:
            weights = {key: weight for key, weight in weights.items() if f".of_{name}." not in key}
    for key, weight in weights.items():
        if key not in initial_weights or initial_weights[key].shape != weight.shape:
            raise InputError(
                f"cannot start from {path}: the new model has no parameter {key} of shape "
                f"{list(weight.shape)}; use the same architecture options"
            )
    model.load_state_dict(initial_weights | weights)
    logger.info("started from %s; %d tensors are new", path, len(initial_weights) - len(weights))
