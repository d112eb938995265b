"""The position of the tone mark in a Vietnamese syllable."""

import unicodedata
from functools import lru_cache

import regex

_TONE_MARK = regex.compile("[\u0300\u0301\u0303\u0309\u0323]")
_LETTERS = regex.compile(r"[\pL\pM]+")
_OPEN_NUCLEI = (
    "ai|ao|au|ay|âu|ây|eo|êu|ia|iu|oa|oe|oi|ôi|ơi|ua|ui|uy|uê|uơ|ưa|ưi|ưu"
    "|iêu|yêu|oai|oao|oay|oeo|uây|uôi|uya|uyu|ươi|ươu"
)
_CLOSED_NUCLEI = "iê|yê|oa|oă|oe|oo|uâ|uê|uô|uy|uyê|ươ"
# A syllable without its tone. Names such as María and Zoé do not match, and keep their accents.
_SYLLABLE = regex.compile(
    rf"(?i)(?:qu|gi|ngh?|[cgknpt]h|tr|[bcdđghklmnprstvx])?"
    rf"(?:(?P<nucleus>{_OPEN_NUCLEI}|[aăâeêioôơuưy])"
    rf"|(?P<nucleus>{_CLOSED_NUCLEI}|[aăâeêioôơuưy])(?P<coda>ch|ng|nh|[cmnpt]))"
)


def normalize_tone_positions(text: str) -> str:
    """Move each tone mark to its standard vowel: `nứơc` to `nước`, and `hoà` to `hòa`."""
    return " ".join(map(_normalize_token, text.split(" ")))


@lru_cache(maxsize=1 << 16)
def _normalize_token(token: str) -> str:
    return _LETTERS.sub(lambda match: _normalize_syllable(match[0]), token)


def _normalize_syllable(syllable: str) -> str:
    decomposed = unicodedata.normalize("NFD", syllable)
    tone_marks = _TONE_MARK.findall(decomposed)
    toneless = unicodedata.normalize("NFC", _TONE_MARK.sub("", decomposed))
    if len(tone_marks) != 1 or not (match := _SYLLABLE.fullmatch(toneless)):
        return syllable
    nucleus = match["nucleus"]
    if marked := [index for index, vowel in enumerate(nucleus) if not vowel.isascii()]:
        index = marked[-1]  # on ă, â, ê, ô, ơ or ư, and on the ơ of ươ
    else:
        index = len(nucleus) - 1 if match["coda"] else (len(nucleus) - 1) // 2
    end = match.start("nucleus") + index + 1
    return unicodedata.normalize("NFC", toneless[:end] + tone_marks[0] + toneless[end:])
