"""Chinese lexical units, built from jieba's ICTCLAS part-of-speech tags."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from ldnmt_fairseq.modifiers.units import (
    ADJECTIVE,
    ADVERB,
    NOUN,
    OTHER,
    VERB,
    LexicalUnit,
    build_role_table,
    build_word_units,
)
from ldnmt_fairseq.text.languages.base import Word
from ldnmt_fairseq.text.languages.chinese_dictionary import load_pos_dictionary

_ROLE_TABLE = build_role_table(
    {
        NOUN: "n ng nr nrfg nrt ns nt nz r j s",
        VERB: "v vd vg vi vn vq",
        ADJECTIVE: "a ad ag an b z",
        ADVERB: "d dg df",
    }
)
_DEGREE_ADVERBS = frozenset(
    "最 更 很 较 太 挺 极 颇 非常 十分 极其 极为 相当 比较 特别 更加 更为 最为 较为 格外 过于 "
    "如此 这么 那么 越来越".split()
)
# Words with these tags are not adjectives even after a degree adverb.
_NON_ADJECTIVE_POS_PREFIXES = ("u", "p", "c", "d", "x", "r", "q", "y", "eng")
# Words with these tags are nouns after an adjective and 的.
_POSSIBLE_NOUN_POS_PREFIXES = ("v", "zg", "g", "l", "q", "t", "eng")


def build_chinese_units(words: Sequence[Word]) -> list[LexicalUnit]:
    """Convert POS-tagged `words` to units, correcting jieba's systematic tagging errors."""
    units = [
        unit
        for word_unit in build_word_units(words, _ROLE_TABLE)
        for unit in _split_degree_adverb(word_unit)
    ]
    for index, unit in enumerate(units[:-1]):
        if unit.text in _DEGREE_ADVERBS:
            is_attributive = index + 2 < len(units) and units[index + 2].text == "的"
            _correct_pos_after_degree_adverb(unit, units[index + 1], is_attributive)
    units = _merge_particles(units)
    for previous, unit in pairwise(units):
        if previous.role == ADJECTIVE:
            _correct_pos_after_adjective(previous, unit)
    return units


def _split_degree_adverb(unit: LexicalUnit) -> Iterator[LexicalUnit]:
    """jieba segments many adverb-adjective pairs as one word, such as 最高 and 更快."""
    suffix, pos_dictionary = unit.text[1:], load_pos_dictionary()
    if unit.text[0] in _DEGREE_ADVERBS and suffix and unit.text not in _DEGREE_ADVERBS:
        is_gradable = pos_dictionary.get(suffix, "").startswith("a") or suffix in ("多", "少")
        if unit.pos != "t" and (is_gradable or unit.text not in pos_dictionary):
            adverb, adjective = unit.split_at(1)
            adverb.role, adjective.role, adjective.pos = ADVERB, ADJECTIVE, "a"
            yield from (adverb, adjective)
            return
    yield unit


def _correct_pos_after_degree_adverb(
    adverb: LexicalUnit, head: LexicalUnit, is_attributive: bool
) -> None:
    """The head of a degree adverb is an adjective, even if jieba tags it as a toponym."""
    if head.pos.startswith(_NON_ADJECTIVE_POS_PREFIXES) and head.pos != "df":
        return
    # 比较 and 特别 are ambiguous: as a verb and an adjective, they can precede a noun.
    is_unambiguous = adverb.role == ADVERB or len(adverb.text) == 1
    if is_attributive or (is_unambiguous and head.role in (NOUN, OTHER) and head.pos != "f"):
        head.role = ADJECTIVE
    if head.role in (ADJECTIVE, VERB):
        adverb.role = ADVERB


def _merge_particles(units: Sequence[LexicalUnit]) -> list[LexicalUnit]:
    """Merge the attributive particle 的 and the adverbial particle 地 into their modifiers."""
    merged_units: list[LexicalUnit] = []
    for unit in units:
        previous = merged_units[-1] if merged_units else None
        if previous and previous.role == ADJECTIVE and unit.text == "的":
            previous.merge_adjacent(unit)
        elif previous and previous.role in (ADJECTIVE, ADVERB) and unit.text == "地":
            previous.merge_adjacent(unit)
            previous.role = ADVERB
        else:
            merged_units.append(unit)
    return merged_units


def _correct_pos_after_adjective(adjective: LexicalUnit, head: LexicalUnit) -> None:
    """jieba's tags are context-independent: 决定 is tagged as a verb even in 重要的决定."""
    has_particle = adjective.text.endswith("的")
    if head.pos == "vn" or (has_particle and head.pos.startswith(_POSSIBLE_NOUN_POS_PREFIXES)):
        head.role = NOUN
    elif adjective.pos == "ad" and head.role == VERB:
        adjective.role = ADVERB
