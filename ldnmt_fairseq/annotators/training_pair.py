"""A sentence pair on its way through the annotators and augmentations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ldnmt_fairseq.alignment.word_aligner import Link
from ldnmt_fairseq.annotators.edits import SourceEdits, apply_replacements
from ldnmt_fairseq.lexicon.aligned_corpus import AlignedCorpus
from ldnmt_fairseq.lexicon.lexicon import LexiconEntry
from ldnmt_fairseq.text.languages.base import Word


@dataclass(frozen=True, slots=True)
class TrainingPair:
    """An unannotated source, its target, and the edits of each annotator."""

    source: list[Word]
    target: list[Word]
    links: Sequence[Link] = ()
    """The word alignment. A pair without it yields no phrases for phrase substitution."""
    entries: Mapping[Link, LexiconEntry] = field(default_factory=dict)
    """What the pair contributed to the lexicon. Lookups for its source must exclude these."""
    edits: Mapping[str, SourceEdits] = field(default_factory=dict)
    """By annotator name. The annotators that are absent run after the current augmentation."""
    is_original: bool = False
    """Whether it comes from the corpus. Augmentations derive new pairs only from such pairs."""
    is_variant: bool = False
    """Whether it repeats most of another pair, which excludes it from the subword tables."""

    @property
    def replaced_source(self) -> list[Word]:
        """`source` with its copyable words in the target language. `links` are valid for it."""
        return apply_replacements(self.source, self.edits.values())

    def replace_edits(self, annotator_name: str, edits: SourceEdits) -> TrainingPair:
        """Return a copy in which `edits` are those of `annotator_name`."""
        return replace(self, edits={**self.edits, annotator_name: edits})

    def create_variant(self, annotator_name: str, edits: SourceEdits) -> TrainingPair:
        """Return an additional pair that differs only in the edits of `annotator_name`."""
        all_edits = {**self.edits, annotator_name: edits}
        return replace(self, edits=all_edits, is_original=False, is_variant=True)


def create_training_pairs(corpus: AlignedCorpus, *, with_alignment: bool) -> list[TrainingPair]:
    """Return the pairs of `corpus`. Without `with_alignment`, the word aligner does not run."""
    sides = zip(corpus.sources, corpus.targets, strict=True)
    if not with_alignment:
        return [TrainingPair(source, target, is_original=True) for source, target in sides]
    return [
        TrainingPair(source, target, links, entries, is_original=True)
        for (source, target), links, entries in zip(
            sides, corpus.links, corpus.entries, strict=True
        )
    ]
