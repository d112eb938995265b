"""The schemas of `method.json`, which holds what the annotators learned from the training set.

Every `name=` is a stored key and must not change. Fields are written in declaration order.
"""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct, field

from ldnmt_fairseq.lexicon.cognate_lexicon import CognateLexicon
from ldnmt_fairseq.lexicon.lexicon import Lexicon
from ldnmt_fairseq.lexicon.transliteration import Transliterator
from ldnmt_fairseq.modifiers.block_predictor import BlockPredictor
from ldnmt_fairseq.text.languages.base import Language

type _Text = Annotated[str, Meta(min_length=1)]
type _Texts = Annotated[list[_Text], Meta(min_length=1)]
type _Count = Annotated[int, Meta(ge=1)]
type _Fraction = Annotated[float, Meta(ge=0, le=1)]
type _TargetBlock = Annotated[list[_Text], Meta(min_length=2)]  # a head and its modifiers
type _SubwordTable = dict[str, dict[str, _Fraction]]


class Schema(Struct, forbid_unknown_fields=True):
    """The base of all schemas. An unknown key indicates the file of another annotator."""


class LexiconState(Schema):
    link_counts: dict[_Text, Annotated[dict[_Text, _Count], Meta(min_length=1)]] = field(
        name="links"
    )
    source_counts: dict[_Text, _Count] = field(name="occurrences")
    user_entries: dict[_Text, _Texts] = field(name="listed")

    @classmethod
    def from_lexicon(cls, lexicon: Lexicon) -> LexiconState:
        return cls(lexicon.link_counts, lexicon.source_counts, lexicon.user_entries)

    def to_lexicon(self) -> Lexicon:
        return Lexicon(self.link_counts, self.source_counts, self.user_entries)


class TermState(Schema):
    """For `term-append`, `code-switch` and `constrained`."""

    lexicon: LexiconState = field(name="lexicon")


class ModifierState(Schema):
    """For `modifier-st` and `modifier-ut`."""

    lexicon: LexiconState = field(name="lexicon")
    observed_translations: dict[str, list[_TargetBlock]] = field(name="seen")
    order_counts: dict[str, int] = field(name="after")

    def __post_init__(self) -> None:
        for key, translations in self.observed_translations.items():
            # `key` has one slash per unit, plus any within the text of a unit.
            unit_counts = set(map(len, translations))
            if len(unit_counts) != 1 or unit_counts.pop() > key.count("/"):
                raise ValueError(f"`seen[{key!r}]` must have one target word per source unit")

    @classmethod
    def from_predictor(cls, predictor: BlockPredictor) -> ModifierState:
        return cls(
            LexiconState.from_lexicon(predictor.lexicon),
            predictor.observed_translations,
            predictor.order_counts,
        )

    def to_predictor(self) -> BlockPredictor:
        lexicon = self.lexicon.to_lexicon()
        return BlockPredictor(lexicon, self.observed_translations, self.order_counts)


class SimilarityState(Schema):
    """For `similarity`."""

    lexicon: LexiconState = field(name="lexicon")
    target_words: Sequence[_Text] = field(name="known")
    threshold: _Fraction = field(name="threshold")

    def to_cognate_lexicon(self, src: Language, tgt: Language) -> CognateLexicon:
        transliterator = Transliterator(src, tgt, self.target_words)
        return CognateLexicon(self.lexicon.to_lexicon(), transliterator, self.threshold)


class LexicalState(SimilarityState):
    """For `lexical`, the annotator of `--system best`."""

    subword_translations: _SubwordTable = field(name="translations")
    copied_word_classes: list[str] = field(name="carried")
    frequent_words: list[str] = field(name="common")
    translated_words: list[str] | None = field(name="translated", default=None)
    """Absent in models from before release 0.5."""


class PrototypeState(Schema):
    """For `soft-prototype`."""

    subword_translations: _SubwordTable = field(name="translations")


class TemplateState(Schema):
    """For `template`."""

    blocks: str = field(name="blocks")
    sources: Sequence[str] = field(name="sources")
    targets: Sequence[str] = field(name="targets")

    def __post_init__(self) -> None:
        if len(self.sources) != len(self.targets):
            raise ValueError(
                f"`sources` has {len(self.sources)} items but `targets` has {len(self.targets)}"
            )
