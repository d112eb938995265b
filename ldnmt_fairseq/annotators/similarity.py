"""The similarity method: source words and their cognates, as an auxiliary sequence."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from ldnmt_fairseq.annotators.base import AnnotatorOptions, InputSpec, SourceAnnotator
from ldnmt_fairseq.annotators.edits import Insertion, SourceEdits
from ldnmt_fairseq.annotators.glossary import Glossary
from ldnmt_fairseq.annotators.registry import register_annotator
from ldnmt_fairseq.annotators.schemas import LexiconState, SimilarityState
from ldnmt_fairseq.annotators.training_pair import TrainingPair
from ldnmt_fairseq.lexicon.aligned_corpus import AlignedCorpus
from ldnmt_fairseq.lexicon.cognate_lexicon import CognateLexicon
from ldnmt_fairseq.lexicon.lexicon import LexiconEntry
from ldnmt_fairseq.text.factors import AUXILIARY_FACTOR
from ldnmt_fairseq.text.languages.base import Language, Word, join_words
from ldnmt_fairseq.text.spans import Span, split_words_at_offsets

GLOSSARY_ORIGIN = "given"


class WordPair(NamedTuple):
    span: Span
    target: str
    origin: str
    """The factor value of `target`: `GLOSSARY_ORIGIN`, or a `CognateCandidate.origin`."""


@register_annotator("similarity")
class SimilarityAnnotator(SourceAnnotator):
    input_spec = InputSpec(
        factor_names=(AUXILIARY_FACTOR,),
        inserts_target_words=True,
        constraint_factors={AUXILIARY_FACTOR: GLOSSARY_ORIGIN},
        requires_alignment=True,
    )
    supported_options = ("lexicon", "threshold")
    state_schema = SimilarityState

    def __init__(self, src: Language, tgt: Language, options: AnnotatorOptions) -> None:
        super().__init__(src, tgt, options)
        self.cognates = CognateLexicon.empty(src, tgt)
        self._glossary = Glossary((), src)

    def fit(self, corpus: AlignedCorpus) -> None:
        threshold = self.options.threshold or 0.0
        self.cognates = CognateLexicon.fit(corpus, self.src, self.tgt, threshold)

    def set_glossary(self, entries: Sequence[LexiconEntry]) -> None:
        self._glossary = Glossary(entries, self.src)

    def annotate_source(self, words: list[Word]) -> SourceEdits:
        terms = [WordPair(*term, GLOSSARY_ORIGIN) for term in self._glossary.find_terms(words)]
        return self.insert_word_pairs(words, self.find_word_pairs(words, fixed_pairs=terms))

    def annotate_training_pairs(self, pairs: Sequence[TrainingPair]) -> list[SourceEdits]:
        return [
            self.insert_word_pairs(
                pair.source, self.find_word_pairs(pair.source, pair.entries.values())
            )
            for pair in pairs
        ]

    def find_word_pairs(
        self,
        words: list[Word],
        excluded_entries: Collection[LexiconEntry] = (),
        fixed_pairs: Sequence[WordPair] = (),
    ) -> list[WordPair]:
        """Return disjoint pairs in source order.

        `fixed_pairs` take precedence over the lexicon's longest terms, and those over single words.
        """
        text, word_pairs = join_words(words), list(fixed_pairs)
        covered_offsets = {offset for pair in fixed_pairs for offset in range(*pair.span)}
        term_spans = [span for span, _ in self.cognates.matcher.find_terms(words)]
        fixed_offsets = (offset for pair in fixed_pairs for offset in pair.span)
        word_spans = [span for _, span in split_words_at_offsets(words, fixed_offsets)]
        for span in (*term_spans, *word_spans):
            if covered_offsets.isdisjoint(range(*span)) and (
                cognate := self.cognates.find_cognate(text[slice(*span)], excluded_entries)
            ):
                word_pairs.append(WordPair(span, *cognate))
                covered_offsets.update(range(*span))
        return sorted(word_pairs)

    def insert_word_pairs(self, words: list[Word], word_pairs: Sequence[WordPair]) -> SourceEdits:
        """Put the source and the target of each pair into the auxiliary sequence."""
        text = join_words(words)
        has_same_spacing = self.src.has_word_spacing == self.tgt.has_word_spacing
        insertions = []
        for span, target, origin in word_pairs:
            has_leading_space = (
                text[span.start - 1] == " " if span.start else self.tgt.has_sentence_spacing
            )
            insertions.append(
                Insertion(
                    [(span, {})],
                    [(target, {AUXILIARY_FACTOR: origin})],
                    has_leading_space=has_leading_space if has_same_spacing else None,
                    repeated_source_factors={AUXILIARY_FACTOR: "source"},
                )
            )
        match_count = sum(pair.origin == GLOSSARY_ORIGIN for pair in word_pairs)
        return SourceEdits(insertions=insertions, glossary_match_count=match_count)

    def export_state(self) -> SimilarityState:
        return SimilarityState(
            LexiconState.from_lexicon(self.cognates.lexicon),
            self.cognates.transliterator.target_words,
            self.cognates.threshold,
        )

    def load_state(self, state: SimilarityState) -> None:
        self.cognates = state.to_cognate_lexicon(self.src, self.tgt)
