"""Extraction of the modifier blocks of one sentence (the paper's Algorithm 1)."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.modifiers.pos_correction_vi import build_vietnamese_units
from ldnmt_fairseq.modifiers.pos_correction_zh import build_chinese_units
from ldnmt_fairseq.modifiers.units import NOUN, LexicalUnit
from ldnmt_fairseq.text.languages.base import Language, Word
from ldnmt_fairseq.text.languages.chinese import Chinese
from ldnmt_fairseq.text.languages.vietnamese import Vietnamese

BLOCK_KINDS = ("noun", "verb", "adjective")


@dataclass(frozen=True)
class BlockGrammar:
    """The rules that define the modifier blocks of one language."""

    build_units: Callable[[Sequence[Word]], list[LexicalUnit]]
    pattern: re.Pattern[str]
    """Matches the role string of a sentence, with one named group for each of `BLOCK_KINDS`."""
    is_head_initial: bool
    tags: dict[str, str]
    """Maps each role to its tag in the language's tag set."""

    def extract_blocks(self, words: Sequence[Word]) -> list[ModifierBlock]:
        """Return the non-overlapping blocks of the POS-tagged `words`, in sentence order."""
        units = self.build_units(words)
        roles, blocks = "".join(unit.role for unit in units), []
        for match in self.pattern.finditer(roles):
            (start, end), kind = match.span(), str(match.lastgroup)
            outer_role = roles[start - 1 : start] if self.is_head_initial else roles[end : end + 1]
            is_in_compound = kind == "noun" and outer_role == NOUN
            blocks.append(ModifierBlock(kind, units[start:end], self, is_in_compound))
        return blocks


@dataclass(frozen=True)
class ModifierBlock:
    """A head and its modifiers."""

    kind: str
    """One of `BLOCK_KINDS`: the part of speech of the head."""
    units: list[LexicalUnit]
    """In sentence order."""
    grammar: BlockGrammar
    is_in_compound: bool
    """Whether the head is a noun that is adjacent to another noun outside the block."""

    @property
    def units_from_head(self) -> list[LexicalUnit]:
        """The units by distance from the head. Symmetric blocks agree in this order."""
        return self.units if self.grammar.is_head_initial else self.units[::-1]

    @property
    def words(self) -> list[str]:
        return [unit.text for unit in self.units]

    @property
    def tags(self) -> list[str]:
        return [self.grammar.tags[unit.role] for unit in self.units]


# A noun block takes precedence over the adjective block that it contains.
# The bound of six repetitions keeps matching linear in time on a long run of adjectives.
_GRAMMARS = {
    Chinese: BlockGrammar(
        build_chinese_units,
        re.compile("(?P<noun>d?a{1,6}n)|(?P<verb>d{1,6}v)|(?P<adjective>d{1,6}a(?!a{0,5}n))"),
        is_head_initial=False,
        tags={role: role for role in "nvad"},
    ),
    Vietnamese: BlockGrammar(
        build_vietnamese_units,
        re.compile("(?P<noun>na{1,6}d?)|(?P<verb>vd{1,6})|(?P<adjective>ad{1,6})"),
        is_head_initial=True,
        tags=dict(zip("nvad", "NVAR", strict=True)),
    ),
}


def get_block_grammars(src: Language, tgt: Language) -> tuple[BlockGrammar, BlockGrammar]:
    """Return the source and target grammars, or raise an `InputError` for an unsupported pair."""
    if {type(src), type(tgt)} != _GRAMMARS.keys():
        raise InputError(
            f"modifier blocks are defined only for zh-vi and vi-zh, got {src.code}-{tgt.code}"
        )
    return _GRAMMARS[type(src)], _GRAMMARS[type(tgt)]
