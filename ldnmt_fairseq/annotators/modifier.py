"""Modifier symmetry: each modifier block of the source is followed by its translation."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from ldnmt_fairseq.annotators.base import AnnotatorOptions, InputSpec, SourceAnnotator
from ldnmt_fairseq.annotators.edits import Insertion, SourceEdits
from ldnmt_fairseq.annotators.registry import register_annotator
from ldnmt_fairseq.annotators.schemas import ModifierState
from ldnmt_fairseq.annotators.training_pair import TrainingPair
from ldnmt_fairseq.lexicon.aligned_corpus import AlignedCorpus
from ldnmt_fairseq.lexicon.lexicon import Lexicon
from ldnmt_fairseq.modifiers.block_aligner import BlockPair, align_blocks
from ldnmt_fairseq.modifiers.block_extractor import ModifierBlock, get_block_grammars
from ldnmt_fairseq.modifiers.block_predictor import (
    BlockPredictor,
    BlockTranslation,
    build_mirrored_translation,
    count_modifier_orders,
    get_block_key,
)
from ldnmt_fairseq.text.languages.base import Language, Word

MODIFIER_FACTOR = "modifier"


class _BlockAlignment(NamedTuple):
    source_blocks: list[ModifierBlock]
    block_pairs: list[BlockPair]


@register_annotator("modifier-st")
class ModifierAnnotator(SourceAnnotator):
    """Specific tagging: the factor of a word in either block is its part of speech."""

    input_spec = InputSpec(
        factor_names=(MODIFIER_FACTOR,),
        inserts_target_words=True,
        requires_source_pos=True,
        requires_target_pos=True,
        requires_alignment=True,
    )
    supported_options = ("lexicon", "no_verify", "oracle")
    required_augmentations = ("modifier-blocks",)
    state_schema = ModifierState

    def __init__(self, src: Language, tgt: Language, options: AnnotatorOptions) -> None:
        super().__init__(src, tgt, options)
        self._source_grammar, self._target_grammar = get_block_grammars(src, tgt)
        self._set_predictor(BlockPredictor(Lexicon(), {}, {}))

    def fit(self, corpus: AlignedCorpus) -> None:
        self._set_predictor(BlockPredictor(corpus.lexicon, {}, {}))
        alignments = [
            self._align_blocks(tuple(source), tuple(corpus.decapitalize_target(target)))
            for source, target in zip(corpus.sources, corpus.targets, strict=True)
        ]
        translations = defaultdict(list)
        for alignment in alignments:
            for block_pair in alignment.block_pairs:
                translations[get_block_key(block_pair.source)].append(_list_targets(block_pair))
        blocks = [alignment.source_blocks for alignment in alignments]
        order_counts = count_modifier_orders(blocks, corpus.links)
        self._predictor = BlockPredictor(corpus.lexicon, dict(translations), order_counts)

    def annotate_source(self, words: list[Word]) -> SourceEdits:
        blocks = self._source_grammar.extract_blocks(words)
        return self._insert_translations(
            (block, self._predictor.predict_translation(block)) for block in blocks
        )

    def annotate_training_pairs(self, pairs: Sequence[TrainingPair]) -> list[SourceEdits]:
        """Add no hints: the augmentation `modifier-blocks` adds the pairs that have them."""
        return [SourceEdits()] * len(pairs)

    def annotate_with_reference(self, words: list[Word], reference: list[Word]) -> SourceEdits:
        return self._insert_translations(
            (pair.source, build_mirrored_translation(pair.source, _list_targets(pair)))
            for pair in self._align_blocks(tuple(words), tuple(reference)).block_pairs
        )

    def predict_leave_one_out(self, pair: TrainingPair, target: list[Word]) -> SourceEdits:
        """Predict the hints of `pair`, whose decapitalized target is `target`, as if unseen."""
        blocks, block_pairs = self._align_blocks(tuple(pair.source), tuple(target))
        excluded_targets = {get_block_key(item.source): _list_targets(item) for item in block_pairs}
        translations = (
            self._predictor.predict_translation(
                block, pair.entries.values(), excluded_targets.get(get_block_key(block))
            )
            for block in blocks
        )
        return self._insert_translations(zip(blocks, translations, strict=True))

    def export_state(self) -> ModifierState:
        return ModifierState.from_predictor(self._predictor)

    def load_state(self, state: ModifierState) -> None:
        self._set_predictor(state.to_predictor())

    def _set_predictor(self, predictor: BlockPredictor) -> None:
        self._predictor = predictor
        # `fit` and the augmentation align the same pairs. The result depends on the lexicon.
        self._align_blocks: Callable[..., _BlockAlignment] = cache(self._compute_block_alignment)

    def _compute_block_alignment(
        self, source: tuple[Word, ...], target: tuple[Word, ...]
    ) -> _BlockAlignment:
        source_blocks = self._source_grammar.extract_blocks(list(source))
        target_blocks = self._target_grammar.extract_blocks(list(target))
        block_pairs = align_blocks(source_blocks, target_blocks, self._predictor.lexicon)
        return _BlockAlignment(
            source_blocks, [pair for pair in block_pairs if pair.verified or self.options.no_verify]
        )

    def _insert_translations(
        self, translations: Iterable[tuple[ModifierBlock, BlockTranslation | None]]
    ) -> SourceEdits:
        insertions = []
        for block, translation in translations:
            if translation is not None:
                source = [
                    (unit.span, {MODIFIER_FACTOR: self._get_source_tag(unit.role)})
                    for unit in block.units
                ]
                target = [
                    (word, {MODIFIER_FACTOR: self._get_target_tag(role)})
                    for word, role in zip(translation.words, translation.roles, strict=True)
                ]
                insertions.append(Insertion(source, target, translation.mirrored))
        return SourceEdits(insertions=insertions)

    def _get_source_tag(self, role: str) -> str:
        return self._source_grammar.tags[role]

    def _get_target_tag(self, role: str) -> str:
        return self._target_grammar.tags[role]


@register_annotator("modifier-ut")
class UnifiedModifierAnnotator(ModifierAnnotator):
    """Unified tagging: the factor is `s` in the source block and `t` in the target block."""

    def _get_source_tag(self, role: str) -> str:
        return "s"

    def _get_target_tag(self, role: str) -> str:
        return "t"


def _list_targets(block_pair: BlockPair) -> list[str]:
    """Return the words of the target block, from its head outward."""
    return [unit.text for unit in block_pair.target.units_from_head]
