"""Parts of speech as a source factor."""

from ldnmt_fairseq.annotators.base import InputSpec, SourceAnnotator
from ldnmt_fairseq.annotators.edits import SourceEdits
from ldnmt_fairseq.annotators.registry import register_annotator
from ldnmt_fairseq.text.factors import NO_TAG
from ldnmt_fairseq.text.languages.base import Word


@register_annotator("pos-tags")
class PosTagAnnotator(SourceAnnotator):
    input_spec = InputSpec(factor_names=("pos",), requires_source_pos=True)

    def annotate_source(self, words: list[Word]) -> SourceEdits:
        return SourceEdits(factors={"pos": [word.pos or NO_TAG for word in words]})
