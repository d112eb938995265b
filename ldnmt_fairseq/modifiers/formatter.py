"""The human-readable output of `ldnmt tag --view`."""

import unicodedata
from collections.abc import Iterable, Iterator

from ldnmt_fairseq.modifiers.block_aligner import BlockPair
from ldnmt_fairseq.modifiers.block_extractor import ModifierBlock
from ldnmt_fairseq.modifiers.tagging import TaggedPair
from ldnmt_fairseq.text.languages.base import Word, join_words

_VERIFICATION_LABELS = {True: "verified", False: "rejected", None: "unverified"}
_SOURCE_COLUMN_WIDTH = 32


def format_tagged_pairs(pairs: Iterable[TaggedPair]) -> Iterator[str]:
    """For each pair that has blocks, yield its line number, its sentences and one row per block."""
    for line_number, pair in enumerate(pairs, 1):
        if not (block_pairs := pair.blocks + pair.rejected):
            continue
        yield f"line {line_number}"
        yield "  " + _bracket_blocks(pair.source, [accepted.source for accepted in pair.blocks])
        yield "  " + _bracket_blocks(pair.target, [accepted.target for accepted in pair.blocks])
        yield from map(_format_block_row, block_pairs)
        yield ""


def _bracket_blocks(words: list[Word], blocks: list[ModifierBlock]) -> str:
    characters = list(join_words(words))
    for block in blocks:
        first_index, last_index = block.units[0].span.start, block.units[-1].span.end - 1
        characters[first_index] = "[" + characters[first_index]
        characters[last_index] += "]"
    return "".join(characters)


def _format_block_row(pair: BlockPair) -> str:
    label = f"{pair.source.kind:<10}{_VERIFICATION_LABELS[pair.verified]:<11}"
    source, target = _format_tagged_words(pair.source), _format_tagged_words(pair.target)
    display_width = sum(
        1 + (unicodedata.east_asian_width(character) == "W") for character in source
    )
    return f"    {label}{source}{' ' * (_SOURCE_COLUMN_WIDTH - display_width)} | {target}"


def _format_tagged_words(block: ModifierBlock) -> str:
    return " ".join(f"{word}/{tag}" for word, tag in zip(block.words, block.tags, strict=True))
