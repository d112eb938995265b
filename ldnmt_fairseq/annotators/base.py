"""The interface of a source annotator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from msgspec import Struct

from ldnmt_fairseq.annotators.edits import SourceEdits
from ldnmt_fairseq.annotators.training_pair import TrainingPair
from ldnmt_fairseq.lexicon.aligned_corpus import AlignedCorpus
from ldnmt_fairseq.text.languages.base import Language, Word


@dataclass(frozen=True, kw_only=True)
class InputSpec:
    """What an annotator, or a list of them, adds to the model's input and needs to compute it."""

    factor_names: tuple[str, ...] = ()
    inserts_target_words: bool = False
    """Whether the input has hints: target words in addition to, or instead of, source words."""
    copies_source_words: bool = False
    """Whether source words that the output will repeat are encoded in target subwords."""
    constraint_factors: Mapping[str, str] = field(default_factory=dict)
    """A target word with all of these factor values is a term that the output must contain."""
    has_hard_constraints: bool = False
    """Whether the auxiliary sequence constrains the search and is hidden from the model."""
    requires_source_pos: bool = False
    requires_target_pos: bool = False
    requires_alignment: bool = False
    """Whether training pairs need their `links` and `entries`."""

    @property
    def has_target_words(self) -> bool:
        """Whether the source dictionary must include the target's symbols."""
        return self.inserts_target_words or self.copies_source_words


@dataclass(frozen=True)
class AnnotatorOptions:
    """The options of `ldnmt prepare` that only some annotators support."""

    lexicon: bool = False
    no_verify: bool = False
    oracle: bool = False
    blocks: str | None = None
    threshold: float | None = None


class SourceAnnotator:
    """Fitted on the training set, stored with the model, and applied to every source sentence.

    Optional features are the protocols in `capabilities`.
    """

    name: ClassVar[str]
    """Set by `register_annotator`."""
    input_spec = InputSpec()
    supported_options: ClassVar[tuple[str, ...]] = ()
    """The fields of `AnnotatorOptions` that it reads. They have their defaults after loading."""
    required_augmentations: ClassVar[tuple[str, ...]] = ()
    """Those without which the training pairs would lack the hints that translation has."""
    state_schema: ClassVar[type[Struct] | None] = None
    """The type of the result of `export_state`, or None if it stores nothing."""

    def __init__(self, src: Language, tgt: Language, options: AnnotatorOptions) -> None:
        self.src, self.tgt, self.options = src, tgt, options

    def fit(self, corpus: AlignedCorpus) -> None:
        """Learn from the training set."""

    def annotate_source(self, words: list[Word]) -> SourceEdits:
        """Annotate one sentence. There is no target parameter, so no reference can leak."""
        return SourceEdits()

    def annotate_training_pairs(self, pairs: Sequence[TrainingPair]) -> list[SourceEdits]:
        """Annotate the sources of `pairs`. Override it to leave out what each pair taught `fit`."""
        return [self.annotate_source(pair.source) for pair in pairs]

    def export_state(self) -> Struct:
        """Return what `fit` learned. Required if `state_schema` is set."""
        raise NotImplementedError

    def load_state(self, state: Any) -> None:
        """Restore the result of `export_state`. Required if `state_schema` is set."""
        raise NotImplementedError
