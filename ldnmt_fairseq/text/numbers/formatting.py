"""Writing amounts as the training targets do."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

import regex

from ldnmt_fairseq.text.numbers.locales import get_number_locale
from ldnmt_fairseq.text.numbers.parser import NUMERAL_START, Amount, get_amount_parser

# Three decimals, as in "1,125 triệu", could be read as a group.
_MAX_MANTISSA_DECIMALS = 2
# The occurrences that are needed to override a locale's default.
_MIN_EVIDENCE = 3
_DECIMAL_SEPARATOR = regex.compile(r"(?<![\d.,])\d+([.,])\d\d?(?![.,]?\d)")
_GROUP_SEPARATOR = regex.compile(r"(?<=\d)([.,'’\s])(?=\d00(?!\d))")


@dataclass(frozen=True)
class NumberFormat:
    """How a target side writes amounts. It is stored in the manifest.

    Attributes:
        decimal_separator: Before the fraction.
        group_separator: Between groups of three digits.
        percent_template: A percentage, with `{}` for its number.
        scale_suffixes: For each power of ten that is written as a word, the text after the
            mantissa, such as `{6: " triệu"}`.
    """

    decimal_separator: str
    group_separator: str
    percent_template: str
    scale_suffixes: dict[int, str]

    def format_digits(self, value: Decimal, *, is_grouped: bool = True) -> str:
        """Write the magnitude of `value`."""
        separators = {ord("."): self.decimal_separator, ord(","): self.group_separator}
        return format(value.copy_abs(), ",f" if is_grouped else "f").translate(separators)

    def select_scale(self, value: Decimal) -> int:
        """Return the exponent of the largest scale that gives a short mantissa, or else 0."""
        exponents = [exponent for exponent in self.scale_suffixes if exponent <= value.adjusted()]
        return max(exponents) if exponents and _is_round(value, max(exponents)) else 0


def build_default_format(code: str) -> NumberFormat:
    """Return the default format of a language, for a model that has no fitted one."""
    locale = get_number_locale(code)
    suffixes = locale.scale_suffixes
    # Prose has words from a million up, or from 万 in the languages that count in myriads.
    min_exponent = 6 if 6 in suffixes else 4
    return NumberFormat(
        locale.decimal_separator,
        locale.group_separator,
        locale.percent_template,
        {exponent: suffix for exponent, suffix in suffixes.items() if exponent >= min_exponent},
    )


def fit_number_format(code: str, lines: Iterable[str]) -> NumberFormat:
    """Return the majority format of raw target `lines`, with defaults where evidence lacks."""
    default, parser = build_default_format(code), get_amount_parser(code)
    lines = list(filter(NUMERAL_START.search, lines))
    text = "\n".join(lines)
    decimal_separator = _select_majority(
        _DECIMAL_SEPARATOR.findall(text), default.decimal_separator
    )
    group_separator = _select_majority(
        (mark for mark in _GROUP_SEPARATOR.findall(text) if mark not in (decimal_separator, "\n")),
        default.group_separator,
    )
    if group_separator == decimal_separator:
        group_separator = default.decimal_separator
    amounts = [(line[a.start : a.end], a) for line in lines for a in parser.find_amounts(line)]
    percent_templates = (
        written.replace(amount.digits, "{}", 1)
        for written, amount in amounts
        if amount.is_percentage and not amount.sign and not amount.scale_exponent
    )
    return NumberFormat(
        decimal_separator,
        group_separator,
        _select_majority(percent_templates, default.percent_template),
        _fit_scale_suffixes(amounts, get_number_locale(code).scale_exponents, default),
    )


def _fit_scale_suffixes(
    amounts: Sequence[tuple[str, Amount]], exponents: Mapping[str, int], default: NumberFormat
) -> dict[int, str]:
    """Keep a scale if most amounts that it could express use it, in its most frequent spelling."""
    suffixes = {}
    for exponent in sorted(set(exponents.values())):
        votes = [
            written.partition(amount.digits)[2] if amount.scale_exponent == exponent else ""
            for written, amount in amounts
            if 0 <= amount.value.adjusted() - exponent < 3
            and _is_round(amount.value, exponent)
            and amount.scale_exponent <= exponent
        ]
        spellings = [vote for vote in votes if exponents.get(vote.strip()) == exponent]
        suffix = default.scale_suffixes.get(exponent, "")
        if len(votes) >= _MIN_EVIDENCE:
            is_used = 2 * votes.count("") < len(votes)
            suffix = _select_majority(spellings, suffix) if is_used else ""
        if suffix:
            suffixes[exponent] = suffix
    return suffixes


def _select_majority(votes: Iterable[str], default: str) -> str:
    """Return the most frequent of `votes`, with prior votes for `default`."""
    return (Counter({default: _MIN_EVIDENCE - 1}) + Counter(votes)).most_common(1)[0][0]


def _is_round(value: Decimal, exponent: int) -> bool:
    shifted = value.scaleb(_MAX_MANTISSA_DECIMALS - exponent)
    return shifted == shifted.to_integral_value()
