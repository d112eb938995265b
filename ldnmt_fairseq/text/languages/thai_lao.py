"""Thai and Lao, whose scripts have parallel Unicode blocks and the same typing errors."""

from collections.abc import Iterable
from functools import cache, cached_property
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, ClassVar

import regex

from ldnmt_fairseq.text.languages.base import UnspacedLanguage
from ldnmt_fairseq.utils.cache import override_environment

if TYPE_CHECKING:
    from pythainlp.util import Trie

_TONE_MARKS = "\u0e48-\u0e4c\u0ec8-\u0ecc"
_COMBINING_SEQUENCE = regex.compile(
    r"[\u0e31\u0e34-\u0e3a\u0e47-\u0e4e\u0eb1\u0eb4-\u0ebc\u0ec8-\u0ecd]{2,}"
)
_TONE_MARK = regex.compile(f"[{_TONE_MARKS}]")
_LAO_SUBSCRIPT_L = "\u0ebc"
# Typists and NFKC decompose the vowel am into nikhahit and aa. Typists put the tone mark before,
# between or after the two.
_DECOMPOSED_AM = regex.compile(
    rf"\u0e4d([{_TONE_MARKS}]?)(\u0e32)|\u0ecd([{_TONE_MARKS}]?)(\u0eb2)"
)
# The lookbehind prevents a quadratic search in a long run of am.
_TONE_AFTER_AM = regex.compile(f"(?<![\u0e33\u0eb3])([\u0e33\u0eb3]+)([{_TONE_MARKS}]+)")
# Includes the periods of abbreviations.
_THAI_LAO_RUN = regex.compile(r"([\p{Thai}\p{Lao}][\p{Thai}\p{Lao}.]*)")


@cache
def _import_read_only(module_name: str) -> ModuleType:
    """Import a module of PyThaiNLP or LaoNLP without creating `~/pythainlp-data`.

    The word lists are part of the packages, so no data directory is needed.
    """
    # PyThaiNLP rejects the deprecated variable in combination with the current one.
    with override_environment(PYTHAINLP_READ_ONLY="1", PYTHAINLP_READ_MODE=None):
        return import_module(module_name)


def _sort_combining_marks(match: regex.Match[str]) -> str:
    """Deduplicate combining marks, and sort them: subscript consonant, vowels, tone marks."""

    def get_sort_key(mark: str) -> tuple[bool, bool]:
        return mark != _LAO_SUBSCRIPT_L, bool(_TONE_MARK.match(mark))

    return "".join(sorted(dict.fromkeys(match[0]), key=get_sort_key))


def _compose_am(match: regex.Match[str]) -> str:
    tone_mark, vowel_aa = (group for group in match.groups() if group is not None)
    return tone_mark + chr(ord(vowel_aa) + 1)


class _TaiLanguage(UnspacedLanguage):
    _ligatures: ClassVar[dict[str, str]]

    @cached_property
    def _dictionary_trie(self) -> Trie:
        return _import_read_only("pythainlp.util").Trie(self.dictionary_words)

    def _normalize_orthography(self, text: str) -> str:
        for sequence, ligature in self._ligatures.items():
            text = text.replace(sequence, ligature)
        text = _DECOMPOSED_AM.sub(_compose_am, _COMBINING_SEQUENCE.sub(_sort_combining_marks, text))
        return _TONE_AFTER_AM.sub(r"\2\1", text)

    def _tokenize_text(self, text: str) -> Iterable[str]:
        newmm = _import_read_only("pythainlp.tokenize.newmm")
        # newmm would not separate a name or a number from the enclosing brackets.
        for index, substring in enumerate(_THAI_LAO_RUN.split(text)):
            if index % 2:
                # Without safe mode, a long run of ambiguous words takes more than linear time.
                yield from newmm.segment(substring, self._dictionary_trie, safe_mode=True)
            else:
                yield from super()._tokenize_text(substring)


class Thai(_TaiLanguage):
    script = r"\p{Thai}"
    _ligatures = {"เเ": "แ"}

    def _load_dictionary_words(self) -> Iterable[str]:
        return _import_read_only("pythainlp.corpus").thai_words()


class Lao(_TaiLanguage):
    script = r"\p{Lao}"
    names = ("laotian", "laotien")
    _ligatures = {"ເເ": "ແ", "ຫນ": "ໜ", "ຫມ": "ໝ"}

    def _load_dictionary_words(self) -> Iterable[str]:
        return map(self._normalize_orthography, _import_read_only("laonlp.corpus").lao_words())
