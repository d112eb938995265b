"""Chinese: simplified script, half-width punctuation, and word segmentation with jieba."""

from collections.abc import Iterable

import regex

from ldnmt_fairseq.text.languages.base import Language
from ldnmt_fairseq.text.languages.chinese_dictionary import load_pos_dictionary, load_tokenizer
from ldnmt_fairseq.text.languages.chinese_script import (
    convert_to_simplified,
    convert_to_traditional,
)

_FULL_WIDTH_OFFSET = 0xFEE0
_TO_HALF_WIDTH = {code + _FULL_WIDTH_OFFSET: code for code in range(ord("!"), ord("~") + 1)}
_ACCENTED_WORD = regex.compile(r"(?<![a-zA-Z])([a-zA-Z]*+\p{Latin}++)")
# jieba's HMM is quadratic in the length of a run of Han characters, so a run is segmented in
# blocks. Punctuation ends the runs of natural text well below the block length.
_HAN_BLOCK = regex.compile(r"(\p{Han}{500})")
# Punctuation inside 1,000 and 9:30, or in a quoted Latin phrase, remains half-width.
_PROSE_PUNCTUATION = regex.compile(r"[()]|(?<![!-~])[,;:!?]|[,;:!?](?![ -~])")


def _guess_pos_tag(word: str) -> str:
    if word[0].isdigit():
        return "m"
    if not word[0].isalpha():
        return "x"
    return "eng" if word.isascii() else "nz"


def _convert_to_full_width(text: str) -> str:
    return _PROSE_PUNCTUATION.sub(lambda match: chr(ord(match[0]) + _FULL_WIDTH_OFFSET), text)


class Chinese(Language):
    script = r"\p{Han}"
    names = ("mandarin", "hanzi", "汉语", "漢語", "汉字", "tiếng hoa", "tiếng trung quốc")
    has_word_spacing = False
    has_sentence_spacing = False
    bleu_tokenizer = "zh"
    vocabulary_size = 6000
    conventions = {
        "traditional": convert_to_traditional,
        "formal-tai": lambda text: text.replace("台", "臺"),
        "full-width": _convert_to_full_width,
    }

    def _normalize_orthography(self, text: str) -> str:
        return convert_to_simplified(text.translate(_TO_HALF_WIDTH))

    def _tokenize_text(self, text: str) -> Iterable[str]:
        # jieba would split Müller at the ü.
        for index, substring in enumerate(_ACCENTED_WORD.split(text)):
            if index % 2:
                yield substring
            else:
                for block in _HAN_BLOCK.split(substring):
                    yield from load_tokenizer().cut(block)

    def _tag_parts_of_speech(self, words: list[str]) -> list[str]:
        # jieba's tagger does the same lookup, but resegments unknown words with a slow HMM, so
        # tagged and untagged systems would have different words.
        pos_dictionary = load_pos_dictionary()
        return [pos_dictionary.get(word) or _guess_pos_tag(word) for word in words]
