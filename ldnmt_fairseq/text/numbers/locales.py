"""How a language writes numbers: CLDR's separators and scale words, with `NUMBER_WORDS`."""

from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from functools import cache

import regex
from babel import Locale, UnknownLocaleError

from ldnmt_fairseq.text.languages import get_primary_subtag
from ldnmt_fairseq.text.numbers.words import NUMBER_WORDS, NumberWords

# One digit and then a word, such as "0 triệu". Other compact patterns repeat the same words.
_COMPACT_PATTERN = regex.compile(r"0(\s?[^\d\s][^\d]*)")
# In a spaced script, "5 milles" does not contain the scale word "mille".
WORD_END = r"(?:(?<=[\p{Han}\p{Hangul}\p{Line_Break=SA}])|(?![\pL\pM]))"


class NumberLocale:
    """The number conventions of a language code. An unknown code has English separators.

    Attributes:
        scale_exponents: The power of ten of each scale word, in lower case.
        scale_pattern: A regular expression for one scale word.
        has_inflected_scales: Whether scale words are nouns with a plural, as in French.
    """

    def __init__(self, code: str) -> None:
        self._cldr = _load_cldr_locale(code)
        self.words = NUMBER_WORDS.get(self._cldr.language, NumberWords())
        symbols = self._cldr.number_symbols["latn"]
        separators = self.words.separators or (symbols["decimal"], symbols["group"])
        self.decimal_separator: str = separators[0]
        self.group_separator: str = separators[1]
        self.percent_template: str = regex.sub(
            "[#,0]+", "{}", self._cldr.percent_formats[None].pattern
        )
        self._scale_suffixes = {
            (len(magnitude) - 1, plural_form): match[1]
            for plural_form, patterns in self._cldr.compact_decimal_formats.get("long", {}).items()
            for magnitude, pattern in patterns.items()
            if (match := _COMPACT_PATTERN.fullmatch(pattern.pattern))
        }
        self.scale_exponents = {
            suffix.strip().lower(): exponent
            for (exponent, _), suffix in self._scale_suffixes.items()
        } | dict(self.words.extra_scales)
        self.scale_pattern = (
            f"(?!{self.words.false_scale})(?:{join_alternatives(self.scale_exponents)}){WORD_END}"
        )
        self.has_inflected_scales = any(
            suffix != self._scale_suffixes.get((exponent, "other"))
            for (exponent, _), suffix in self._scale_suffixes.items()
        )
        self.month_names: list[str] = list(self._cldr.months["format"]["wide"].values())

    @property
    def scale_suffixes(self) -> dict[int, str]:
        """For each power of ten that has a word, the text that follows the mantissa."""
        return {e: suffix for (e, form), suffix in self._scale_suffixes.items() if form == "other"}

    def inflect_scale(self, exponent: int, mantissa: Decimal) -> str | None:
        """Return the suffix for `exponent` that agrees with `mantissa`, if CLDR has one."""
        return self._scale_suffixes.get((exponent, self._cldr.plural_form(mantissa)))


@cache
def get_number_locale(code: str) -> NumberLocale:
    """Return the shared instance for a language code."""
    return NumberLocale(code)


def _load_cldr_locale(code: str) -> Locale:
    for identifier in (code.replace("-", "_"), get_primary_subtag(code)):
        with suppress(UnknownLocaleError, ValueError):
            return Locale.parse(identifier)
    return Locale("root")


def join_alternatives(words: Iterable[str]) -> str:
    """Return a regular expression for the longest of `words` that matches."""
    ordered = sorted(words, key=len, reverse=True)
    return "|".join(regex.escape(word, literal_spaces=True) for word in ordered) or "(?!)"
