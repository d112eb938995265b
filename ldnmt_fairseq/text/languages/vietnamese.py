"""Vietnamese: canonical tone mark placement, and word segmentation with pyvi."""

import unicodedata
from collections.abc import Iterable

import regex

from ldnmt_fairseq.text.languages.base import Language
from ldnmt_fairseq.text.languages.vietnamese_tones import normalize_tone_positions

# The two styles differ only in syllables that end in oa, oe or uy. Canonical: hòa, khỏe, thủy.
_TONE_ON_FIRST_VOWEL = regex.compile(r"(?i)(?:[òóỏõọ][ae]|[ùúủũụ]y)\b")


def _move_tone_mark(vowels: regex.Match[str]) -> str:
    """Move the tone mark from one of the two matched vowels to the other."""
    first, second = (unicodedata.normalize("NFD", vowel) for vowel in vowels[0])
    return unicodedata.normalize("NFC", first[0] + second[1:] + second[0] + first[1:])


def _move_tone_to_last_vowel(text: str) -> str:
    return _TONE_ON_FIRST_VOWEL.sub(_move_tone_mark, text)


class Vietnamese(Language):
    script = r"[đơưăạảấầẩậếềểệịọỏốồổộớờởợụủứừửữự]"
    names = ("việt", "việt ngữ", "越语", "越文")
    conventions = {"tone-last": _move_tone_to_last_vowel}

    def _normalize_orthography(self, text: str) -> str:
        text = text.replace("\N{LATIN CAPITAL LETTER ETH}", "Đ")  # a homoglyph from legacy fonts
        return normalize_tone_positions(text)

    def _tokenize_text(self, text: str) -> Iterable[str]:
        # pyvi's public functions split dates, and join syllables with "_", which is ambiguous.
        # Its CRF is therefore called directly, to label the syllables that continue a word.
        from pyvi.ViTokenizer import ViTokenizer

        syllables = list(super()._tokenize_text(text))
        labels = ViTokenizer.model.predict_single(ViTokenizer.sent2features(syllables, False))
        words: list[str] = []
        previous_syllable = ""
        for syllable, label in zip(syllables, labels, strict=True):
            begins_name = syllable[0].isupper() and previous_syllable[:1].islower()
            is_alphabetic = previous_syllable.isalpha() and syllable.isalpha()
            if label == "I_W" and is_alphabetic and not begins_name:
                words[-1] += " " + syllable
            else:
                words.append(syllable)
            previous_syllable = syllable
        return words

    def _tag_parts_of_speech(self, words: list[str]) -> list[str]:
        from pyvi.ViPosTagger import ViPosTagger

        features = ViPosTagger.sent2features([word.replace(" ", "_") for word in words], False)
        return ViPosTagger.model.predict_single(features)
