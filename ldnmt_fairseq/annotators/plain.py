"""The annotator of the baseline."""

from ldnmt_fairseq.annotators.base import SourceAnnotator
from ldnmt_fairseq.annotators.registry import register_annotator


@register_annotator("plain")
class PlainAnnotator(SourceAnnotator):
    """Adds nothing to the source."""
