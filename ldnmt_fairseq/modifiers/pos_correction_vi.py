"""Vietnamese lexical units, built from pyvi's VLSP part-of-speech tags."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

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
from ldnmt_fairseq.text.spans import fold_case


def _parse_word_list(text: str) -> frozenset[str]:
    return frozenset(text.split(", "))


_ROLE_TABLE = build_role_table(
    {NOUN: "N Np Nc Nu Ny Nb", VERB: "V Vb", ADJECTIVE: "A Ab", ADVERB: "R"}
)
_POSTPOSED_DEGREE_ADVERBS = _parse_word_list("nhất, hơn, lắm")
_PREPOSED_DEGREE_ADVERBS = _parse_word_list("rất, khá, hơi, cực kỳ, vô cùng")
_POSTPOSED_ADVERBS = _parse_word_list("quá, nữa, rồi, ngay, xong, mãi, hẳn")
# These modify the next word, so they are excluded from the block of the previous word.
_PREPOSED_ADVERBS = _PREPOSED_DEGREE_ADVERBS | _parse_word_list(
    "đã, sẽ, đang, sắp, vừa, từng, không, chưa, chẳng, cũng, vẫn, đều, chỉ, còn, hãy, đừng"
)
# In these compounds, nhất is not the superlative adverb.
_NON_SUPERLATIVE_COMPOUNDS = _parse_word_list(
    "duy nhất, thống nhất, thứ nhất, đồng nhất, hợp nhất, thuần nhất, đệ nhất, ít nhất, "
    "hạng nhất, giải nhất"
)
_CLASSIFIERS = _parse_word_list(
    "cái, con, chiếc, người, cô, cậu, chàng, anh, ông, bà, đứa, em, vị, ngôi, căn, tòa, ngọn, "
    "dòng, bông, đóa, cây, quả, trái, cuốn, quyển, tờ, bức, tấm, bài, bộ, món, đôi, cuộc, trận, "
    "sự, việc, vụ, cơn, nền, niềm, nỗi, mối, hòn, viên, khu, kỳ"
)
# These derive an adjective from the next word: đáng yêu, "lovable".
_ADJECTIVE_PREFIXES = _parse_word_list("đáng, dễ")


def build_vietnamese_units(words: Sequence[Word]) -> list[LexicalUnit]:
    """Convert POS-tagged `words` to units, correcting pyvi's systematic tagging errors."""
    units = _merge_adjective_prefixes(
        unit
        for word_unit in build_word_units(words, _ROLE_TABLE)
        for unit in _split_degree_adverb(word_unit)
    )
    for index, unit in enumerate(units):
        if unit.content_word in _PREPOSED_ADVERBS:
            unit.role = OTHER if unit.role == ADVERB else unit.role
        elif index == 0:
            continue
        elif unit.content_word in _POSTPOSED_DEGREE_ADVERBS:
            _correct_pos_before_degree_adverb(units, index)
        elif units[index - 1].content_word in _PREPOSED_DEGREE_ADVERBS and unit.role == NOUN:
            unit.role = ADJECTIVE
        elif unit.content_word in _POSTPOSED_ADVERBS and units[index - 1].role in (ADJECTIVE, VERB):
            unit.role = ADVERB
    return _merge_classifiers(units)


def _split_degree_adverb(unit: LexicalUnit) -> Iterator[LexicalUnit]:
    """pyvi segments some adjective-adverb pairs as one word, such as tốt nhất."""
    prefix, _, last_syllable = unit.content_word.rpartition(" ")
    is_compound = unit.content_word in _NON_SUPERLATIVE_COMPOUNDS
    if prefix and last_syllable in _POSTPOSED_DEGREE_ADVERBS and not is_compound:
        adjective, adverb = unit.split_at(len(prefix))
        adjective.role = ADJECTIVE
        yield from (adjective, adverb)
    else:
        yield unit


def _merge_adjective_prefixes(units: Iterable[LexicalUnit]) -> list[LexicalUnit]:
    merged_units: list[LexicalUnit] = []
    for unit in units:
        follows_prefix = merged_units and merged_units[-1].content_word in _ADJECTIVE_PREFIXES
        if follows_prefix and unit.role in (VERB, ADJECTIVE):
            unit.merge_adjacent(merged_units.pop())
            unit.content_word, unit.role = fold_case(unit.text), ADJECTIVE
        merged_units.append(unit)
    return merged_units


def _correct_pos_before_degree_adverb(units: Sequence[LexicalUnit], index: int) -> None:
    """The head of the degree adverb `units[index]` is an adjective or a predicative verb."""
    head, adverb = units[index - 1], units[index]
    precedes_numeral = index + 1 < len(units) and units[index + 1].pos == "M"
    is_quantifier = adverb.content_word == "hơn" and precedes_numeral  # hơn 20, "more than 20"
    if is_quantifier or f"{head.content_word} {adverb.content_word}" in _NON_SUPERLATIVE_COMPOUNDS:
        adverb.role = OTHER
        return
    is_attributive = index >= 2 and units[index - 2].role == NOUN
    if head.role == NOUN or (is_attributive and head.role != OTHER):
        head.role = ADJECTIVE
    adverb.role = ADVERB if head.role in (ADJECTIVE, VERB) else OTHER


def _merge_classifiers(units: Sequence[LexicalUnit]) -> list[LexicalUnit]:
    merged_units: list[LexicalUnit] = []
    for unit, following in zip_longest(units, units[1:]):
        # A classifier nominalizes a verb: bài hát, "song".
        is_nominalized = unit.role == VERB and following is not None and following.role == ADJECTIVE
        is_nominal = unit.role == NOUN or is_nominalized
        if merged_units and is_nominal and _is_classifier(merged_units[-1]):
            unit.merge_adjacent(merged_units.pop())
            unit.role = NOUN
        merged_units.append(unit)
    return merged_units


def _is_classifier(unit: LexicalUnit) -> bool:
    is_single_noun = unit.role == NOUN and len(unit.word_indices) == 1
    return is_single_noun and (unit.pos == "Nc" or unit.content_word in _CLASSIFIERS)
