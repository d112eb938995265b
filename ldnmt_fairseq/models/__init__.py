"""The architectures that fairseq registers."""

from ldnmt_fairseq.models.dual_encoder_transformer import (
    PrototypeTransformer,
    SimilarityTransformer,
    TemplateTransformer,
)
from ldnmt_fairseq.models.lexical_transformer import LexicalTransformer
from ldnmt_fairseq.models.named_architectures import register_paper_architectures
from ldnmt_fairseq.models.tagged_transformer import TaggedTransformer

__all__ = [
    "LexicalTransformer",
    "PrototypeTransformer",
    "SimilarityTransformer",
    "TaggedTransformer",
    "TemplateTransformer",
]

register_paper_architectures()
