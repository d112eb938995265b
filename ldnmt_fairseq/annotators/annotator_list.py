"""The annotators of a system, applied together."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import permutations

import msgspec

from ldnmt_fairseq.annotators.annotated_source import AnnotatedSource
from ldnmt_fairseq.annotators.base import AnnotatorOptions, InputSpec, SourceAnnotator
from ldnmt_fairseq.annotators.capabilities import (
    SubwordTable,
    SupportsGlossary,
    SupportsOracle,
    SupportsRetrieval,
    SupportsSubwordTable,
)
from ldnmt_fairseq.annotators.edits import SourceEdits, apply_edits
from ldnmt_fairseq.annotators.registry import ANNOTATORS
from ldnmt_fairseq.annotators.training_pair import TrainingPair
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.lexicon.lexicon import LexiconEntry
from ldnmt_fairseq.text.factors import NO_TAG, validate_factor_names
from ldnmt_fairseq.text.languages.base import Language, Word

NAME_SEPARATOR = "+"
"""Joins annotator names in the manifest's `method` and in `--method`."""


class AnnotatorList:
    """Runs each annotator on the same words, and merges their edits in list order."""

    def __init__(
        self,
        names: Iterable[str],
        src: Language,
        tgt: Language,
        options: AnnotatorOptions | None = None,
    ) -> None:
        self.src, self.tgt = src, tgt
        options = options or AnnotatorOptions()
        self._annotators = [ANNOTATORS.get_item(name)(src, tgt, options) for name in names]

    def __iter__(self) -> Iterator[SourceAnnotator]:
        return iter(self._annotators)

    @cached_property
    def input_spec(self) -> InputSpec:
        """The union of the annotators' specifications. It is final once the state is loaded."""
        specs = [annotator.input_spec for annotator in self]
        return InputSpec(
            factor_names=tuple(name for spec in specs for name in spec.factor_names),
            inserts_target_words=any(spec.inserts_target_words for spec in specs),
            copies_source_words=any(spec.copies_source_words for spec in specs),
            constraint_factors=dict(
                item for spec in specs for item in spec.constraint_factors.items()
            ),
            has_hard_constraints=any(spec.has_hard_constraints for spec in specs),
            requires_source_pos=any(spec.requires_source_pos for spec in specs),
            requires_target_pos=any(spec.requires_target_pos for spec in specs),
            requires_alignment=any(spec.requires_alignment for spec in specs),
        )

    @property
    def subword_tables(self) -> dict[str, SubwordTable]:
        """The subword translation tables, by annotator name."""
        return {a.name: a.subword_table for a in self if isinstance(a, SupportsSubwordTable)}

    def find_annotator[Annotator](self, annotator_class: type[Annotator]) -> Annotator | None:
        """Return the first instance of `annotator_class`, or None."""
        return next((a for a in self if isinstance(a, annotator_class)), None)

    def validate_combination(self) -> None:
        """Raise `InputError` if the edits of two annotators cannot be part of one input."""
        validate_factor_names(self.input_spec.factor_names)
        for first, second in permutations(self, 2):
            if reason := _describe_conflict(first.input_spec, second.input_spec):
                raise InputError(
                    f"annotators {first.name} and {second.name} cannot be combined: {reason}"
                )

    def annotate_source(self, words: list[Word], template: str | None = None) -> AnnotatedSource:
        """Return the input for a sentence. A raw target sentence `template` replaces retrieval."""
        retriever = None if template is None else self._require_retriever()
        edits = [
            retriever.annotate_with_template(words, template or "")
            if retriever and annotator is retriever
            else annotator.annotate_source(words)
            for annotator in self
        ]
        return self.merge_edits(words, edits)

    def annotate_with_reference(self, words: list[Word], reference: list[Word]) -> AnnotatedSource:
        """Return the input for an oracle split, with hints from `reference`."""
        edits = [
            annotator.annotate_with_reference(words, reference)
            if isinstance(annotator, SupportsOracle)
            else annotator.annotate_source(words)
            for annotator in self
        ]
        return self.merge_edits(words, edits)

    def annotate_training_pairs(self, pairs: Iterable[TrainingPair]) -> list[TrainingPair]:
        """Return `pairs` with the edits that they still lack."""
        pairs = list(pairs)
        for annotator in self:
            indices = [i for i, pair in enumerate(pairs) if annotator.name not in pair.edits]
            if not indices:
                continue
            all_edits = annotator.annotate_training_pairs([pairs[index] for index in indices])
            for index, edits in zip(indices, all_edits, strict=True):
                pairs[index] = pairs[index].replace_edits(annotator.name, edits)
        return pairs

    def merge_training_edits(self, pair: TrainingPair) -> AnnotatedSource:
        """Return the input for a result of `annotate_training_pairs`."""
        return self.merge_edits(pair.source, [pair.edits[annotator.name] for annotator in self])

    def merge_edits(self, words: list[Word], edits: Sequence[SourceEdits]) -> AnnotatedSource:
        """Return the input for `words`, given the `edits` of each annotator."""
        for annotator, annotator_edits in zip(self, edits, strict=True):
            _validate_edits(annotator, annotator_edits, len(words))
        return apply_edits(words, edits, self.input_spec.factor_names, self.tgt)

    def set_glossary(self, entries: Sequence[LexiconEntry]) -> None:
        """Annotate the terms of `entries` in all later input."""
        annotator = next((a for a in self if isinstance(a, SupportsGlossary)), None)
        if annotator is None:
            raise InputError(
                "this model cannot follow a glossary; "
                "train --system term-append, code-switch, similarity or constrained"
            )
        annotator.set_glossary(entries)

    def set_memory(self, pairs: Sequence[tuple[str, str]]) -> None:
        """Retrieve templates for all later input from the raw sentence `pairs`, too."""
        self._require_retriever().set_memory(pairs)

    @property
    def has_state(self) -> bool:
        """Whether any annotator stores something in `method.json`."""
        return any(annotator.state_schema for annotator in self)

    def export_state(self) -> object:
        """Return the JSON value of `method.json`: the state, or for a list the states by name."""
        states = {a.name: a.export_state() for a in self if a.state_schema}
        is_list = len(self._annotators) > 1
        return msgspec.to_builtins(states if is_list else next(iter(states.values())))

    def load_state(self, content: bytes) -> None:
        """Restore the state from `method.json`. Raise `ValueError` if `content` is invalid."""
        schemas = {a: a.state_schema for a in self if a.state_schema}
        documents = {self._annotators[0].name: msgspec.Raw(content)}
        if len(self._annotators) > 1:
            documents = msgspec.json.decode(content, type=dict[str, msgspec.Raw])
        if sorted(documents) != (names := sorted(annotator.name for annotator in schemas)):
            raise ValueError(f"expected the keys {names}, got {sorted(documents)}")
        for annotator, schema in schemas.items():
            annotator.load_state(msgspec.json.decode(documents[annotator.name], type=schema))

    def _require_retriever(self) -> SupportsRetrieval:
        for annotator in self:
            if isinstance(annotator, SupportsRetrieval):
                return annotator
        raise InputError(
            "this model reads no templates or translation memory; train --system template"
        )


def _describe_conflict(first: InputSpec, second: InputSpec) -> str | None:
    if shared_names := set(first.factor_names) & set(second.factor_names):
        return f"both set the source factor {min(shared_names)!r}"
    if first.constraint_factors and second.constraint_factors:
        return "both insert the terms of a glossary"
    if first.copies_source_words and second.copies_source_words:
        return "both replace source words"
    if set(first.constraint_factors.values()) == {NO_TAG} and second.has_target_words:
        return "no factor distinguishes the first one's terms from the second one's target words"
    return None


def _validate_edits(annotator: SourceAnnotator, edits: SourceEdits, word_count: int) -> None:
    """Detect the errors of a plugin that would otherwise corrupt the data without a message."""
    spec = annotator.input_spec
    for name, values in edits.factors.items():
        if name not in spec.factor_names:
            raise InputError(f"annotator {annotator.name}: add {name!r} to InputSpec.factor_names")
        if len(values) != word_count or " ".join(values).split() != list(values):
            raise InputError(
                f"annotator {annotator.name}: factor {name!r} must have {word_count} non-empty "
                f"values without whitespace, one per word, got {values}"
            )
    if (edits.insertions or edits.target_sentences) and not spec.inserts_target_words:
        raise InputError(f"annotator {annotator.name}: set InputSpec.inserts_target_words")
    if edits.replacements and not spec.copies_source_words:
        raise InputError(f"annotator {annotator.name}: set InputSpec.copies_source_words")
