"""Rejecting a model that would silently misinterpret or ignore part of the data."""

from typing import Any

from fairseq.models import BaseFairseqModel

from ldnmt_fairseq.data.directory import FairseqDirectory
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.modules.decoder import Decoder
from ldnmt_fairseq.modules.encoder import DualEncoder
from ldnmt_fairseq.text.factors import AUXILIARY_FACTOR


def is_plugin_model(model: BaseFairseqModel | None) -> bool:
    """Return whether `model` has one of this package's architectures."""
    return isinstance(getattr(model, "decoder", None), Decoder)


def validate_model_compatibility(
    cfg: Any, model: BaseFairseqModel, directory: FairseqDirectory, *, from_checkpoint: bool
) -> None:
    """Raise an `InputError` unless `model` can read the data in `directory`.

    For a new model, also store the vocabulary digest in `cfg`, which its checkpoints will contain.
    """
    if not is_plugin_model(model):
        if directory.factor_vocabularies:
            raise InputError(
                "this architecture cannot read the source factors "
                f"{', '.join(directory.factor_vocabularies)}; "
                "use --arch tagged_transformer, or --task translation for the words alone"
            )
    elif from_checkpoint:
        if getattr(cfg, "dictionaries", None) not in (None, directory.vocabulary_digest):
            raise InputError(
                f"the checkpoint was trained with other dictionaries than in {directory.paths.path}"
            )
    else:
        cfg.dictionaries = directory.vocabulary_digest
        uses_auxiliary = isinstance(model.encoder, DualEncoder) or directory.has_hard_constraints
        if AUXILIARY_FACTOR in directory.factor_vocabularies and not uses_auxiliary:
            raise InputError(
                "this architecture would ignore the data's auxiliary sequence; "
                "use --arch template_transformer or similarity_transformer"
            )
