"""Prediction of a block's translation without access to the reference."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ldnmt_fairseq.alignment.word_aligner import Link
from ldnmt_fairseq.lexicon.lexicon import Lexicon, LexiconEntry
from ldnmt_fairseq.modifiers.block_extractor import ModifierBlock
from ldnmt_fairseq.modifiers.units import ADVERB, LexicalUnit
from ldnmt_fairseq.text.spans import fold_case

# A lexicon entry is used in a hint only if it reaches both thresholds.
_MIN_TRANSLATION_PROBABILITY = 0.2
_MIN_LINK_COUNT = 2


class BlockTranslation(NamedTuple):
    """The target words for a block and their roles, in target order."""

    words: list[str]
    roles: list[str]
    mirrored: bool
    """Whether the target order is the reverse of the source order."""


@dataclass
class BlockPredictor:
    """Translates source blocks with statistics of the training set."""

    lexicon: Lexicon
    observed_translations: dict[str, list[list[str]]]
    """Maps `get_block_key` of a source block to each target block aligned to it, head first."""
    order_counts: dict[str, int]
    """Per modifier, how often its translation follows that of its governor, minus precedes it."""

    def predict_translation(
        self,
        block: ModifierBlock,
        excluded_entries: Collection[LexiconEntry] = (),
        excluded_translation: list[str] | None = None,
    ) -> BlockTranslation | None:
        """Return the most frequent observed translation, or else a word-by-word translation.

        Args:
            block: The source block.
            excluded_entries: For leave-one-out prediction, the lexicon entries of a training pair.
            excluded_translation: For leave-one-out prediction, its target block, head first.

        Returns:
            None if `block` was not observed and one of its words has no reliable translation.
        """
        counts = Counter(map(tuple, self.observed_translations.get(get_block_key(block), ())))
        if counts := counts - Counter([tuple(excluded_translation or ())]):
            return build_mirrored_translation(block, list(max(counts, key=counts.__getitem__)))
        units, translations = block.units_from_head, []
        for unit in units:
            translation = self.lexicon.get_best_translation(
                unit.content_word, _MIN_TRANSLATION_PROBABILITY, _MIN_LINK_COUNT, excluded_entries
            )
            if translation is None:
                return None
            translations.append(translation)
        order = self._predict_order(block)
        return BlockTranslation(
            [translations[index] for index in order],
            [units[index].role for index in order],
            mirrored=order == sorted(order, reverse=block.grammar.is_head_initial),
        )

    def _predict_order(self, block: ModifierBlock) -> list[int]:
        """Return the indices into `block.units_from_head` in target order."""
        order = [0]
        for index, unit in enumerate(block.units_from_head[1:], 1):
            order_count = self.order_counts.get(unit.content_word, 0)
            is_postposed = order_count > 0 if order_count else not block.grammar.is_head_initial
            if governor_index := _find_governor_index(block, index):
                order.insert(order.index(governor_index) + is_postposed, index)
            else:
                order.insert(len(order) if is_postposed else 0, index)
        return order


def build_mirrored_translation(
    block: ModifierBlock, words_from_head: list[str]
) -> BlockTranslation:
    """Arrange the target `words_from_head` in the reverse order of the source `block`."""
    words = words_from_head[::-1] if block.grammar.is_head_initial else words_from_head
    return BlockTranslation(words, [unit.role for unit in block.units[::-1]], mirrored=True)


def get_block_key(block: ModifierBlock) -> str:
    """Return the `word/role ...` string under which `method.json` stores `block`."""
    return " ".join(f"{fold_case(unit.text)}/{unit.role}" for unit in block.units)


def count_modifier_orders(
    blocks: Iterable[Sequence[ModifierBlock]], links: Iterable[list[Link]]
) -> dict[str, int]:
    """Compute `BlockPredictor.order_counts` from the source blocks and links of each pair."""
    order_counts: Counter[str] = Counter()
    for sentence_blocks, sentence_links in zip(blocks, links, strict=True):
        target_positions = {
            word_index: target_span.start
            for source_span, target_span in sentence_links
            for word_index in source_span
        }
        for block in sentence_blocks:
            units = block.units_from_head
            positions = [_find_target_position(unit, target_positions) for unit in units]
            for index, unit in enumerate(units[1:], 1):
                modifier, governor = positions[index], positions[_find_governor_index(block, index)]
                if modifier is not None and governor is not None:
                    order_counts[unit.content_word] += (modifier > governor) - (modifier < governor)
    return dict(order_counts)


def _find_governor_index(block: ModifierBlock, index: int) -> int:
    """A modifier depends on the head, but an adverb in a noun block depends on its adjective."""
    return index - 1 if block.kind == "noun" and block.units_from_head[index].role == ADVERB else 0


def _find_target_position(unit: LexicalUnit, target_positions: dict[int, int]) -> int | None:
    aligned_indices = filter(target_positions.__contains__, unit.word_indices)
    return next((target_positions[index] for index in aligned_indices), None)
