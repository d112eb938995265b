"""Soft prototypes: the most probable translations of each source subword."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ldnmt_fairseq.alignment.word_aligner import align_words
from ldnmt_fairseq.annotators.base import SourceAnnotator
from ldnmt_fairseq.annotators.capabilities import SubwordPair, SubwordTable
from ldnmt_fairseq.annotators.registry import register_annotator
from ldnmt_fairseq.annotators.schemas import PrototypeState
from ldnmt_fairseq.text.languages.base import Word
from ldnmt_fairseq.text.subword_tokenizer import SubwordsByWord

_MAX_TRANSLATION_COUNT = 10


@register_annotator("soft-prototype")
class PrototypeAnnotator(SourceAnnotator):
    """The probability mass that `subword_table` leaves unassigned goes to the subword itself."""

    state_schema = PrototypeState
    subword_table: SubwordTable = {}

    def fit_subword_table(self, pairs: Sequence[SubwordPair]) -> None:
        """Align subwords directly. The word links of `pairs` are not used."""
        sources = [_flatten_subwords(source) for source, _, _ in pairs]
        targets = [_flatten_subwords(target) for _, target, _ in pairs]
        link_counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        alignments = align_words(sources, targets)
        for source, target, links in zip(sources, targets, alignments, strict=True):
            for source_span, target_span in links:
                for index in source_span:
                    link_counts[source[index].text].update(target[i].text for i in target_span)
        # Leave-one-out: otherwise a rare subword would reveal the target of its training pair.
        self.subword_table = {
            subword: {
                translation: round((count - 1) / counts.total(), 4)
                for translation, count in counts.most_common(_MAX_TRANSLATION_COUNT)
                if count > 1
            }
            for subword, counts in link_counts.items()
        }

    def export_state(self) -> PrototypeState:
        return PrototypeState(self.subword_table)

    def load_state(self, state: PrototypeState) -> None:
        self.subword_table = state.subword_translations


def _flatten_subwords(sentence: SubwordsByWord) -> list[Word]:
    return [Word(subword, has_leading_space=True) for word in sentence for subword in word]
