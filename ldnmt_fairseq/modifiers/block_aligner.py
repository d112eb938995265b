"""Alignment of symmetric blocks (the paper's Algorithm 2) and its verification with a lexicon."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import regex

from ldnmt_fairseq.lexicon.lexicon import Lexicon
from ldnmt_fairseq.modifiers.block_extractor import ModifierBlock
from ldnmt_fairseq.modifiers.units import LexicalUnit
from ldnmt_fairseq.text.spans import fold_case

# Dictionaries have glosses for degree adverbs instead of translations.
_DEGREE_ADVERB_PAIRS = {
    frozenset((chinese, vietnamese))
    for vietnamese, translations in {
        "nhất": "最 最为",
        "hơn": "更 更加 更为 较 较为 比较",
        "lắm": "很 非常",
        "quá": "太 过于",
    }.items()
    for chinese in translations.split()
}
# The number of candidates on each side of a block's index. The bound keeps the time linear.
_SEARCH_RADIUS = 20
_SYLLABLE_PATTERN = regex.compile(r"\p{Han}|[^\p{Han}\s]+")


@dataclass(frozen=True)
class BlockPair:
    """Two blocks with the same roles in reverse order."""

    source: ModifierBlock
    target: ModifierBlock
    verified: bool | None
    """Whether all corresponding words translate each other. None if there was no lexicon."""


def align_blocks(
    source_blocks: Sequence[ModifierBlock],
    target_blocks: Sequence[ModifierBlock],
    lexicon: Lexicon | None,
) -> list[BlockPair]:
    """Align the blocks of a sentence pair one to one, and return the pairs in source order.

    Among the blocks with the same role sequence, those that `lexicon` verifies are paired first.
    The remaining ones are paired in sentence order.
    """
    target_groups = _group_by_roles(target_blocks)
    pairs = [
        pair
        for roles, source_group in _group_by_roles(source_blocks).items()
        for pair in _align_group(source_group, target_groups.get(roles, []), lexicon)
    ]
    return sorted(pairs, key=lambda pair: pair.source.units[0].span)


def _group_by_roles(blocks: Sequence[ModifierBlock]) -> dict[str, list[ModifierBlock]]:
    groups = defaultdict(list)
    for block in blocks:
        groups["".join(unit.role for unit in block.units_from_head)].append(block)
    return groups


def _align_group(
    source_blocks: list[ModifierBlock], target_blocks: list[ModifierBlock], lexicon: Lexicon | None
) -> Iterator[BlockPair]:
    unpaired_sources, unpaired_targets = [], dict(enumerate(target_blocks))
    for source_index, source in enumerate(source_blocks):
        window = range(source_index - _SEARCH_RADIUS, source_index + _SEARCH_RADIUS)
        for target_index in sorted(window, key=lambda index: abs(index - source_index)):
            target = unpaired_targets.get(target_index)
            if lexicon and target and _is_translation(source, target, lexicon):
                yield BlockPair(source, unpaired_targets.pop(target_index), verified=True)
                break
        else:
            unpaired_sources.append(source)
    for source, target in zip(unpaired_sources, unpaired_targets.values(), strict=False):
        yield BlockPair(source, target, verified=False if lexicon else None)


def _is_translation(source: ModifierBlock, target: ModifierBlock, lexicon: Lexicon) -> bool:
    unit_pairs = zip(source.units_from_head, target.units_from_head, strict=True)
    return (
        all(_is_unit_translation(*unit_pair, lexicon) for unit_pair in unit_pairs)
        and not _has_partial_head(source, target)
        and not _has_partial_head(target, source)
    )


def _is_unit_translation(source: LexicalUnit, target: LexicalUnit, lexicon: Lexicon) -> bool:
    return frozenset((source.content_word, target.content_word)) in _DEGREE_ADVERB_PAIRS or any(
        lexicon.confirms_translation(source_form, target_form)
        for source_form in _get_lookup_forms(source)
        for target_form in _get_lookup_forms(target)
    )


def _has_partial_head(block: ModifierBlock, other: ModifierBlock) -> bool:
    """Return whether the head of `block` is only one component of the head of `other`.

    An example is Dân chủ in the compound đảng Dân chủ, which as a whole translates 民主党.
    """
    return (
        block.is_in_compound
        and not other.is_in_compound
        and _count_head_syllables(block) < _count_head_syllables(other)
    )


def _count_head_syllables(block: ModifierBlock) -> int:
    return len(_SYLLABLE_PATTERN.findall(block.units_from_head[0].text))


def _get_lookup_forms(unit: LexicalUnit) -> set[str]:
    return {unit.content_word, fold_case(unit.text)}
