"""Converting amounts outside the model, which cannot do arithmetic.

The model is shown a short number in place of an amount and only decides its position.
"""

from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import cached_property
from itertools import chain

import regex

from ldnmt_fairseq.protection.spans import ProtectedSpan
from ldnmt_fairseq.protection.surrogates import cycle_unused_surrogates
from ldnmt_fairseq.text.numbers.formatting import NumberFormat, build_default_format
from ldnmt_fairseq.text.numbers.locales import NumberLocale, get_number_locale
from ldnmt_fairseq.text.numbers.parser import NUMERAL_START, Amount, get_amount_parser

# Round numbers come first: a model without copy attention has seen them most often.
_SURROGATES = [str(n) for n in chain((500, 300, 200, 400, 600, 700, 800), range(110, 1000, 10))]
_ANY_SEPARATORS = str.maketrans({",": r"[.,\s]?", ".": "[.,]"})
_NAME_HYPHEN = regex.compile(
    r"(?<=\p{Han})(?<![为為是到至达達约約了有于於在和与與及或温溫率值])-\d++(?![.%度摄攝华華])"
)
_DIGITS = regex.compile(r"\d+")
# A translation may spell out a smaller integer, or replace it with an article.
_MIN_REQUIRED_INTEGER = 11


class AmountConverter:
    """Finds the amounts of source lines, and writes each in the target's format.

    Args:
        source_code: The source language.
        target_code: The target language.
        number_format: Fitted on the training targets. None selects the language's default.
        restore_orthography: Applies the targets' spelling conventions to a scale word.
    """

    def __init__(
        self,
        source_code: str,
        target_code: str,
        number_format: NumberFormat | None = None,
        restore_orthography: Callable[[str], str] = str,
    ) -> None:
        self._source_code, self._target_code = source_code, target_code
        self._fitted_format = number_format
        self._restore_orthography = restore_orthography

    def find_spans(self, text: str) -> list[ProtectedSpan]:
        """Return a span for each amount of a raw line."""
        if not NUMERAL_START.search(text):
            return []
        surrogates = cycle_unused_surrogates(_SURROGATES, set(_DIGITS.findall(text)))
        amounts = get_amount_parser(self._source_code).find_amounts(text)
        return [self._build_span(text, amount, surrogates) for amount in amounts]

    @cached_property
    def _format(self) -> NumberFormat:
        return self._fitted_format or build_default_format(self._target_code)

    @property
    def _target(self) -> NumberLocale:
        return get_number_locale(self._target_code)

    def _build_span(self, text: str, amount: Amount, surrogates: Iterator[str]) -> ProtectedSpan:
        source_text, exponent = text[amount.start : amount.end], self._select_scale(amount)
        mantissa = amount.value.scaleb(-exponent).normalize() if exponent else amount.value
        digits = self._format.format_digits(mantissa, is_grouped=amount.is_grouped)
        output = digits + self._restore_orthography(self._get_scale_suffix(exponent, mantissa))
        if amount.is_percentage:
            # A sign cannot precede a percent prefix.
            template = self._format.percent_template
            output = ("{}%" if amount.sign and template[0] != "{" else template).format(output)
        is_plain = source_text == output and output.isdecimal()
        # A model reads an amount best as it is written, so only arithmetic needs a surrogate.
        is_opaque = exponent != amount.scale_exponent or not _has_same_digits(source_text, digits)
        is_opaque |= any(map(str.isspace, amount.digits))  # "1 500" would be two words
        # A model loses the space before a sign, which is right only for a name such as 苏-27.
        is_opaque |= bool(amount.sign) and not _NAME_HYPHEN.match(text, amount.start)
        if is_opaque:
            number_pattern = next(surrogates)
            surrogate = number_pattern + "%" * amount.is_percentage + amount.approximation
        else:
            number_pattern = format(mantissa.copy_abs(), ",f").translate(_ANY_SEPARATORS)
            surrogate = source_text
        return ProtectedSpan(
            amount.start,
            amount.end,
            output=amount.sign + output,
            surrogate=surrogate,
            pattern=self._build_pattern(number_pattern, text, amount),
            required=not is_plain or amount.value >= _MIN_REQUIRED_INTEGER,
            is_opaque=is_opaque,
        )

    def _select_scale(self, amount: Amount) -> int:
        """Return the exponent of the scale word to write, or 0. Digits stay digits."""
        exponent = self._format.select_scale(amount.value) if amount.scale_exponent else 0
        # "2 millions" needs a following "de", which the model writes only for a source's own scale.
        return (
            0
            if self._target.has_inflected_scales and exponent != amount.scale_exponent
            else exponent
        )

    def _get_scale_suffix(self, exponent: int, mantissa: Decimal) -> str:
        suffix = self._format.scale_suffixes.get(exponent, "")
        if exponent and self._target.has_inflected_scales:
            return self._target.inflect_scale(exponent, mantissa) or suffix
        return suffix

    def _build_pattern(self, number_pattern: str, text: str, amount: Amount) -> str:
        """Extend `number_pattern` over the sign, scale and percent words around it."""
        words = self._target.words
        pattern = "[-−+]?" * bool(amount.sign) + number_pattern
        # The scale of a unit such as 千米 is not part of the amount, so the model has to write it.
        following = text[amount.end : amount.end + 1]
        if following not in get_number_locale(self._source_code).scale_exponents:
            pattern += rf"(?:\s?(?i:{self._target.scale_pattern}))*"
        if amount.is_percentage:
            prefix, suffix = rf"(?:{words.percent_prefix})\s?", rf"\s?(?:%|{words.percent_suffix})"
            pattern = f"(?:{prefix})?{pattern}(?:{suffix})?"
        return pattern


def _has_same_digits(text: str, digits: str) -> bool:
    return "".join(_DIGITS.findall(text)) == "".join(_DIGITS.findall(digits))
