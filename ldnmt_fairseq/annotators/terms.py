"""The terminology baselines: a translation follows its term, replaces it, or constrains the search.

A glossary term must be copied, whereas a term guessed from the lexicon may be wrong. The factor
`guess` distinguishes the two, so that the model can learn both behaviors.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import ClassVar, NamedTuple

from ldnmt_fairseq.annotators.base import AnnotatorOptions, InputSpec, SourceAnnotator
from ldnmt_fairseq.annotators.edits import Insertion, SourceEdits
from ldnmt_fairseq.annotators.glossary import Glossary
from ldnmt_fairseq.annotators.registry import register_annotator
from ldnmt_fairseq.annotators.schemas import LexiconState, TermState
from ldnmt_fairseq.annotators.training_pair import TrainingPair
from ldnmt_fairseq.lexicon.aligned_corpus import AlignedCorpus
from ldnmt_fairseq.lexicon.lexicon import Lexicon, LexiconEntry
from ldnmt_fairseq.lexicon.term_matcher import TermMatcher
from ldnmt_fairseq.text.factors import AUXILIARY_FACTOR, NO_TAG
from ldnmt_fairseq.text.languages.base import Language, Word
from ldnmt_fairseq.text.spans import Span, fold_case

_GUESS_FACTOR = "guess"
_SIDE_FACTOR = "term"
_MAX_TERMS_PER_SENTENCE = 2
_MIN_GUESS_PROBABILITY = 0.4
_MIN_GUESS_LINK_COUNT = 2


class Term(NamedTuple):
    span: Span
    target: str
    is_guess: bool = False


class TermAnnotator(SourceAnnotator):
    """Finds glossary terms, or else guesses the translations of the rarest words."""

    state_schema = TermState

    def __init__(self, src: Language, tgt: Language, options: AnnotatorOptions) -> None:
        super().__init__(src, tgt, options)
        self._lexicon = Lexicon()
        self._glossary = Glossary((), src)

    def fit(self, corpus: AlignedCorpus) -> None:
        self._lexicon = corpus.lexicon

    def set_glossary(self, entries: Sequence[LexiconEntry]) -> None:
        self._glossary = Glossary(entries, self.src)

    def annotate_source(self, words: list[Word]) -> SourceEdits:
        terms = [Term(span, target) for span, target in self._glossary.find_terms(words)]
        edits = self.insert_terms(terms or self.guess_terms(words))
        return replace(edits, glossary_match_count=len(terms))

    def annotate_training_pairs(self, pairs: Sequence[TrainingPair]) -> list[SourceEdits]:
        """Add no terms: the augmentations add the pairs that have them."""
        return [SourceEdits()] * len(pairs)

    def guess_terms(
        self, words: list[Word], excluded_entries: Collection[LexiconEntry] = ()
    ) -> list[Term]:
        """Return the rarest terms in `words` that have a reliable translation in the lexicon."""
        terms = []
        for span, source in self._sort_by_frequency(self._reliable_matcher.find_terms(words)):
            if target := self._guess_translation(source, excluded_entries):
                terms.append(Term(span, target, is_guess=True))
                if len(terms) == _MAX_TERMS_PER_SENTENCE:
                    break
        return terms

    def insert_terms(self, terms: Iterable[Term]) -> SourceEdits:
        """Return the edits that add `terms`, which must not overlap."""
        return SourceEdits(insertions=list(map(self._build_insertion, sorted(terms))))

    def export_state(self) -> TermState:
        return TermState(LexiconState.from_lexicon(self._lexicon))

    def load_state(self, state: TermState) -> None:
        self._lexicon = state.lexicon.to_lexicon()

    def _build_insertion(self, term: Term) -> Insertion:
        raise NotImplementedError

    @cached_property
    def _reliable_matcher(self) -> TermMatcher:
        """Omits the phrases without a reliable translation, which would hide the words in them."""
        sources = filter(self._guess_translation, self._lexicon.sources)
        return TermMatcher(sources, self.src, inside_words=False)

    def _guess_translation(
        self, source: str, excluded_entries: Collection[LexiconEntry] = ()
    ) -> str | None:
        return self._lexicon.get_best_translation(
            source, _MIN_GUESS_PROBABILITY, _MIN_GUESS_LINK_COUNT, excluded_entries
        )

    def _sort_by_frequency(self, matches: list[tuple[Span, str]]) -> list[tuple[Span, str]]:
        """Rare terms come first, because the model needs no help with frequent ones."""
        return sorted(matches, key=lambda match: self._lexicon.source_counts.get(match[1], 0))


@register_annotator("term-append")
class TermAppendAnnotator(TermAnnotator):
    """Each term is followed by its translation."""

    input_spec = InputSpec(
        factor_names=(_GUESS_FACTOR, _SIDE_FACTOR),
        inserts_target_words=True,
        constraint_factors={_GUESS_FACTOR: NO_TAG, _SIDE_FACTOR: "t"},
        requires_alignment=True,
    )
    supported_options = ("lexicon", "oracle")
    required_augmentations = ("aligned-terms", "guessed-terms")
    _replaces_source: ClassVar[bool] = False

    def annotate_with_reference(self, words: list[Word], reference: list[Word]) -> SourceEdits:
        candidates = [
            Term(span, translation.text)
            for span, source in self._sort_by_frequency(self._lexicon_matcher.find_terms(words))
            for translation in self._lexicon.get_translations(source)
        ]
        targets = (fold_case(term.target) for term in candidates)
        target_matcher = TermMatcher(targets, self.tgt, inside_words=False)
        reference_terms = {target for _, target in target_matcher.find_terms(reference)}
        best_terms: dict[Span, Term] = {}
        for term in candidates:
            if fold_case(term.target) in reference_terms:
                best_terms.setdefault(term.span, term)
        return self.insert_terms(list(best_terms.values())[:_MAX_TERMS_PER_SENTENCE])

    @cached_property
    def _lexicon_matcher(self) -> TermMatcher:
        return TermMatcher(self._lexicon.sources, self.src, inside_words=False)

    def _build_insertion(self, term: Term) -> Insertion:
        guess_tag = "g" if term.is_guess else NO_TAG
        return Insertion(
            [(term.span, {_GUESS_FACTOR: guess_tag, _SIDE_FACTOR: "s"})],
            [(term.target, {_GUESS_FACTOR: guess_tag, _SIDE_FACTOR: "t"})],
            replaces_source=self._replaces_source,
        )


@register_annotator("code-switch")
class CodeSwitchAnnotator(TermAppendAnnotator):
    """Each term is replaced by its translation."""

    input_spec = InputSpec(
        factor_names=(_GUESS_FACTOR,),
        inserts_target_words=True,
        constraint_factors={_GUESS_FACTOR: NO_TAG},
        requires_alignment=True,
    )
    _replaces_source = True


@register_annotator("constrained")
class ConstraintAnnotator(TermAnnotator):
    """The translations are hard constraints of the search, and are hidden from the model."""

    input_spec = InputSpec(
        factor_names=(AUXILIARY_FACTOR,),
        inserts_target_words=True,
        constraint_factors={AUXILIARY_FACTOR: "term"},
        has_hard_constraints=True,
    )
    supported_options = ("lexicon",)

    def _build_insertion(self, term: Term) -> Insertion:
        return Insertion([(term.span, {})], [(term.target, self.input_spec.constraint_factors)])
