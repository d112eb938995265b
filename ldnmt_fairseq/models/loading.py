"""Loading the model of a model directory, without a fairseq task."""

from types import SimpleNamespace

import torch
from fairseq.models import BaseFairseqModel
from fairseq.tasks import FairseqTask
from omegaconf import OmegaConf

from ldnmt_fairseq.artifacts.checkpoint import Checkpoint, read_checkpoint
from ldnmt_fairseq.data.directory import FairseqDirectory, ModelDirectory
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.models.compatibility import validate_model_compatibility
from ldnmt_fairseq.models.config_upgrade import upgrade_model_config
from ldnmt_fairseq.models.inputs import ModelInputs


def load_model(directory: ModelDirectory, precision: str) -> BaseFairseqModel:
    """Return the trained model on the CPU. Its architecture may be a stock one."""
    return restore_model(read_checkpoint(directory.checkpoint_path), directory, precision)


def restore_model(
    checkpoint: Checkpoint, directory: FairseqDirectory, precision: str = "auto"
) -> BaseFairseqModel:
    """Return the model of `checkpoint`, or raise an `InputError` if `directory` is not its data."""
    config = checkpoint["cfg"]["model"]
    if isinstance(config, dict):  # a stock architecture stores a Namespace
        config = OmegaConf.create(config)
    upgrade_model_config(config)
    # The attributes of a task that architectures read.
    task = SimpleNamespace(
        source_dictionary=directory.source_vocabulary,
        target_dictionary=directory.target_vocabulary,
        model_inputs=ModelInputs.from_directory(directory, precision),
    )
    with torch.random.fork_rng(devices=[]):  # weight initialization must not advance the caller's
        model = FairseqTask.build_model(task, config, from_checkpoint=True)
    validate_model_compatibility(config, model, directory, from_checkpoint=True)
    try:
        model.load_state_dict(checkpoint["model"])
    except RuntimeError as error:  # a stock architecture lists every mismatched tensor
        mismatch = str(error).splitlines()[1].strip()
        raise InputError(f"the checkpoint was trained on other data: {mismatch}") from None
    return model
