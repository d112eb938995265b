"""The optional features of an annotator. It has a feature if it defines the members."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from ldnmt_fairseq.alignment.word_aligner import Link
from ldnmt_fairseq.annotators.edits import SourceEdits
from ldnmt_fairseq.lexicon.lexicon import LexiconEntry
from ldnmt_fairseq.text.languages.base import Word
from ldnmt_fairseq.text.subword_tokenizer import SubwordsByWord

type SubwordPair = tuple[SubwordsByWord, SubwordsByWord, Sequence[Link]]
"""A source and a target, with the links between their words."""
type SubwordTable = dict[str, dict[str, float]]
"""For each source subword, the probabilities of its target subwords."""


@runtime_checkable
class SupportsGlossary(Protocol):
    """`--glossary`."""

    def set_glossary(self, entries: Sequence[LexiconEntry]) -> None:
        """Annotate these terms in all later input, with `InputSpec.constraint_factors`."""


@runtime_checkable
class SupportsRetrieval(Protocol):
    """`--memory` and `--templates`."""

    def set_memory(self, pairs: Sequence[tuple[str, str]]) -> None:
        """Retrieve templates from these raw sentence pairs, too."""

    def annotate_with_template(self, words: list[Word], template: str) -> SourceEdits:
        """Use the raw target sentence `template` instead of retrieving one. It may be empty."""


@runtime_checkable
class SupportsOracle(Protocol):
    """`--oracle`."""

    def annotate_with_reference(self, words: list[Word], reference: list[Word]) -> SourceEdits:
        """Take the hints from `reference`. Only the splits labeled as oracle use this."""


@runtime_checkable
class SupportsSubwordTable(Protocol):
    """A subword translation table for the model."""

    subword_table: SubwordTable

    def fit_subword_table(self, pairs: Sequence[SubwordPair]) -> None:
        """Estimate `subword_table`. It is called after `fit` and the augmentations."""
