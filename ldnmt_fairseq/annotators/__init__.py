"""Source annotators: what a system adds to the source sentence. Nothing here imports torch.

This module exports what a plugin needs (see docs/extending.md), and registers the built-in ones.
"""

from ldnmt_fairseq.annotators import (  # noqa: F401
    lexical,
    modifier,
    plain,
    pos_tags,
    prototype,
    similarity,
    template,
    terms,
)
from ldnmt_fairseq.annotators.base import InputSpec, SourceAnnotator
from ldnmt_fairseq.annotators.edits import Insertion, SourceEdits
from ldnmt_fairseq.annotators.registry import register_annotator

__all__ = ["InputSpec", "Insertion", "SourceAnnotator", "SourceEdits", "register_annotator"]
