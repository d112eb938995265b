"""Finding amounts in raw text. Dates, times, versions and identifiers are not amounts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache
from itertools import pairwise

import regex

from ldnmt_fairseq.text.numbers.locales import WORD_END, get_number_locale, join_alternatives

NUMERAL_START = regex.compile(r"[\d万萬亿億]")
"""Text without a match has no amount."""

_DASH = "[-–~～]"
_HAN_DIGITS = "零〇一二两兩三四五六七八九"
_HAN_TO_ASCII = str.maketrans(_HAN_DIGITS + "点點", "0012223456789..")
# A maximal run of digits and separators, so that no part of a date or version is read alone.
_DIGIT_RUN = r"\d++(?:[.．:：/'’{mark}]\d++|[\xa0\u202f\u2009{group}]\d{{3}}(?!\d))*+"
_HAN_NUMERAL = rf"[{_HAN_DIGITS}十][{_HAN_DIGITS}十百千点點]{{0,16}}+(?=[多余餘来來]?[万萬亿億])"
_PHONE_NUMBER = r"(?:\+\d{1,3}|\(\d{2,4}\)|0\d{1,4})(?:[ .-]\(?\d{1,4}+\)?){2,6}+"
_GROUPED_INTEGER = regex.compile(r"(?!0)\d{1,3}([^\d:：/])\d{3}(?:\1\d{3})*")
_IP_ADDRESS = regex.compile(r"(?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]\d?)(?:\.|$)){4}")
_CURRENCY_CODE = "USD|EUR|VND|VNĐ|CNY|RMB|THB|LAK|GBP|JPY|AUD|CAD|HKD|SGD|CHF"
# These three match backwards from the start of a number.
_IDENTIFIER_PREFIX = regex.compile(rf"(?r)\p{{Latin}}(?<!{_CURRENCY_CODE})[-_.]?|[#№§]|\d[-–]")
_PRODUCT_NAME = regex.compile(rf"(?r)\p{{Lu}}\p{{Latin}}{{0,20}}(?<!{_CURRENCY_CODE}) ")
# After a number and a short unit, as in "1月-5月", a hyphen marks a range.
_SIGN = regex.compile(
    r"(?r)−|(?<![\p{Latin}\d%+-]|\d\p{Lo}{1,3}(?<![和与與及或至到为為是])|\d%? )[-－+]"
)
_YEARS = range(1000, 2100)
_RECENT_YEARS = range(1900, 2100)
# More digits are an identifier. The bound also keeps products within Decimal's precision.
_MAX_DIGIT_COUNT = 18
_MAX_EXPONENT = 24


@dataclass(frozen=True)
class Amount:
    """A number in a line, with its sign, scale words and percent sign.

    Attributes:
        start: Offset of the first character.
        end: Offset after the last character.
        value: Signed. Without a scale word it keeps its trailing zeros.
        digits: The first run of digits and separators, as written.
        scale_exponent: The power of ten of its largest scale, or 0.
        is_grouped: Whether it is, or should be, written with group separators.
        sign: `-`, `+` or empty.
        is_percentage: Whether a percent sign or word is part of it.
        approximation: A word between its digits and its scale, such as `多`.
    """

    start: int
    end: int
    value: Decimal
    digits: str
    scale_exponent: int = 0
    is_grouped: bool = False
    sign: str = ""
    is_percentage: bool = False
    approximation: str = ""


class AmountParser:
    """Reads the amounts of one language."""

    def __init__(self, code: str) -> None:
        self.locale = locale = get_number_locale(code)
        words, flags = locale.words, regex.IGNORECASE
        # Where a comma only separates groups, any other comma is punctuation: "2010,5万人".
        has_decimal_comma = locale.decimal_separator == "," or words.has_mixed_separators
        digit_run = _DIGIT_RUN.format(
            mark="," * has_decimal_comma, group=", " if locale.group_separator.isspace() else ","
        )
        han_numeral = f"|(?<![数數几幾上]){_HAN_NUMERAL}" * ("十" in locale.scale_exponents)
        self._number = regex.compile(f"(?P<phone>{_PHONE_NUMBER})|{digit_run}{han_numeral}")
        self._next_term = regex.compile(rf"(\s?)零?({digit_run}|[{_HAN_DIGITS}])")
        self._scales = regex.compile(
            rf"(?:\s?(?P<approximation>{words.approximation})?\s?"
            rf"(?P<scale>{locale.scale_pattern})){{1,3}}(?P<half>\s(?:{words.half}))?",
            flags,
        )
        self._percent_suffix = regex.compile(rf"\s?(?:[%％]|{words.percent_suffix})", flags)
        self._percent_prefix = regex.compile(rf"(?r)(?:{words.percent_prefix})\s?")
        self._minus = regex.compile(f"(?r){words.minus}")
        self._range = regex.compile(rf"\s?(?:{_DASH}|{words.range_word})\s?", flags)
        months = join_alternatives(name for name in locale.month_names if name.isalpha())
        self._label_prefix = regex.compile(
            rf"(?r)(?<!\p{{Latin}})(?:{words.label_prefix})\s?", flags
        )
        self._label_suffix = regex.compile(
            rf"\s?(?:{words.label_suffix}|(?:{months}){WORD_END})", flags
        )
        self._year_suffix = words.year_suffix and regex.compile(rf"\s?(?:{words.year_suffix})")

    def find_amounts(self, text: str) -> list[Amount]:
        """Return the numbers of a raw line that are amounts, in order."""
        amounts = (self._classify_number(text, number) for number in self.find_numbers(text))
        return [amount for amount in amounts if amount]

    def find_numbers(self, text: str) -> list[Amount]:
        """Return all numbers that have a value, years too. In `3至5万`, both have the scale."""
        numbers = list(self._scan_numbers(text)) if NUMERAL_START.search(text) else []
        for index, (lower, upper) in enumerate(pairwise(numbers)):
            if self._range.fullmatch(text, lower.end, upper.start):
                is_label = self._label_prefix.match(text, 0, lower.start)
                numbers[index] = lower if is_label else _share_scale(lower, upper)
        return numbers

    def _scan_numbers(self, text: str) -> Iterator[Amount]:
        end = 0
        while match := self._number.search(text, end):
            number = None if match["phone"] else self._read_number(text, match)
            if number:
                yield self._attach_affixes(text, number, end)
            end = number.end if number else match.end()

    def _read_number(self, text: str, match: regex.Match[str]) -> Amount | None:
        digits, (start, end) = match[0], match.span()
        has_scale = bool(self._scales.match(text, end))
        if not digits[0].isdecimal():
            if not has_scale or (value := self._parse_han_numeral(digits)) is None:
                return None
            return self._read_scales(text, Amount(start, end, value, digits))
        if (parsed := self._parse_digits(digits, has_scale)) is None:
            return None
        number = Amount(start, end, parsed[0], digits, is_grouped=parsed[1])
        return self._read_scales(text, number) if has_scale else number

    def _parse_digits(self, digits: str, has_scale: bool) -> tuple[Decimal, bool] | None:
        """Return the value and whether it is grouped, or None if `digits` is not one number."""
        digits = digits.replace("．", ".")
        if sum(map(str.isdecimal, digits)) > _MAX_DIGIT_COUNT or _IP_ADDRESS.fullmatch(digits):
            return None
        separators = [self.locale.decimal_separator]
        if self.locale.words.has_mixed_separators or (has_scale and separators == [","]):
            separators.append("." if separators == [","] else ",")
            # Where both conventions occur, "1,500" is rarely a decimal with trailing zeros.
            looks_grouped = digits[-4:-3] == separators[0] and digits.endswith("0")
            if self.locale.words.has_mixed_separators and looks_grouped:
                separators.reverse()
        for separator in separators:
            integer, _, fraction = digits.partition(separator)
            is_grouped = bool(_GROUPED_INTEGER.fullmatch(integer))
            is_plain = integer.isdecimal() and (len(integer) == 1 or int(integer[0]) > 0)
            if (is_grouped or is_plain) and (fraction.isdecimal() or not fraction):
                return Decimal(regex.sub(r"\D", "", integer) + "." + fraction), is_grouped
        return None

    def _parse_han_numeral(self, numeral: str) -> Decimal | None:
        """Return the value below 10,000, or None for an estimate such as `两三` (two or three)."""
        integer, _, fraction = numeral.translate(_HAN_TO_ASCII).partition(".")
        if not regex.fullmatch(r"(\d千)?0?(\d百)?0?(\d?十)?\d?", integer):
            return None
        if fraction and not fraction.isdecimal():
            return None
        exponents = self.locale.scale_exponents
        terms = regex.findall(r"(\d?)([十百千])|(\d)$", integer)
        total = sum(int(d or unit or 1) * 10 ** exponents.get(s, 0) for d, s, unit in terms)
        return Decimal(f"{total}.{fraction}")

    def _read_scales(self, text: str, number: Amount) -> Amount | None:
        """Extend `number` over its scale words and lower terms, as in `1亿2000万`."""
        terms: list[tuple[Decimal, int]] = []  # each value with its scale's exponent, descending
        value, end, approximation = number.value, number.end, ""
        while scales := self._scales.match(text, end):
            words = (word.lower() for word in scales.captures("scale"))
            exponents = [self.locale.scale_exponents.get(word, 0) for word in words]
            value += Decimal("0.5") * bool(scales["half"])
            for exponent in exponents:
                # A larger scale multiplies the smaller terms before it: 2千5百万.
                while terms and terms[-1][1] < exponent:
                    value += terms.pop()[0]
                value = value.scaleb(exponent)
            terms.append((value, sum(exponents)))
            end, approximation = scales.end(), scales["approximation"] or approximation
            if terms[-1][1] > _MAX_EXPONENT:
                return None
            term = self._read_next_term(text, end, terms[-1][1], number.digits[0].isdecimal())
            if term is None:
                break
            value, end = term
        else:
            terms.append((value, 0))
        return replace(
            number,
            end=end,
            value=sum((value for value, _ in terms), Decimal()).normalize(),
            scale_exponent=terms[0][1],
            is_grouped=True,
            approximation=approximation,
        )

    def _read_next_term(
        self, text: str, start: int, exponent: int, is_decimal: bool
    ) -> tuple[Decimal, int] | None:
        """Return the value and end of a lower term after a scale of `10 ** exponent`."""
        if not (match := self._next_term.match(text, start)):
            return None
        space, digits = match[1], match[2].translate(_HAN_TO_ASCII)
        if (parsed := self._parse_digits(digits, has_scale=False)) is None:
            return None
        value, scales = parsed[0], self._scales.match(text, match.end())
        if value.adjusted() >= exponent:
            return None
        if scales:
            next_exponent = self.locale.scale_exponents.get(scales.captures("scale")[0].lower(), 0)
            # "2 triệu 3 triệu" are two amounts, but 万 in "2千5万" multiplies the sum.
            is_lower = value.adjusted() + next_exponent < exponent
            is_multiplier = not space and exponent < next_exponent and exponent < 4
            return (value, match.end()) if is_lower or is_multiplier else None
        # A Han digit may begin a word: "5万五岁儿童", "五万一年" (50,000 a year).
        begins_word = match[2] == "一" or match[2].isdecimal() != is_decimal
        if space or begins_word or self._is_date(text, match.end(), value):
            return None
        is_elliptical = len(match[0]) == 1  # 1万5 is 15,000, and 1万零5 is 10,005
        return (value.scaleb(exponent - 1) if is_elliptical else value), match.end()

    def _attach_affixes(self, text: str, number: Amount, min_start: int) -> Amount:
        start, end, sign = number.start, number.end, ""
        if prefix := self._percent_prefix.match(text, min_start, start):
            start = prefix.start()
        if suffix := self._percent_suffix.match(text, end):
            end = suffix.end()
        # The lookbehind of `_SIGN` must see the text before `min_start`.
        if match := _SIGN.match(text, 0, start) or self._minus.match(text, 0, start):
            start, sign = match.start(), "+" if match[0] == "+" else "-"
        value = number.value.copy_negate() if sign == "-" else number.value
        is_percentage = bool(prefix or suffix)
        return replace(
            number, start=start, end=end, value=value, sign=sign, is_percentage=is_percentage
        )

    def _classify_number(self, text: str, number: Amount) -> Amount | None:
        """Return `number` if it is an amount, and None if it labels something."""
        start, end, digits = number.start, number.end, number.digits
        prefix = _IDENTIFIER_PREFIX.match(text, 0, start)
        follows_dash = prefix is not None and prefix[0][0].isdecimal()
        if prefix and not follows_dash:
            return None
        if number.is_grouped or number.is_percentage or text[start] == "−":
            return number
        if self._label_prefix.match(text, 0, start) or self._is_date(text, end, number.value):
            return None
        if not digits.isdecimal():
            return None if "." in digits and _PRODUCT_NAME.match(text, 0, start) else number
        # A score, an ISO date or a code, such as 6-0, 2024-01-31 or 4x100.
        if follows_dash or regex.match(r"[-–]\d|\p{Latin}+\d", text, pos=end):
            return None
        value = int(number.value)
        if value in (_RECENT_YEARS if self._year_suffix else _YEARS) and not number.sign:
            return None
        # A postcode or a serial number is rarely round.
        is_round = value % 100 == 0 and len(digits) > (3 if self._year_suffix else 4)
        return replace(number, is_grouped=is_round)

    def _is_date(self, text: str, end: int, value: Decimal) -> bool:
        is_year = value >= _YEARS.start and self._year_suffix and self._year_suffix.match(text, end)
        is_whole = value.as_tuple().exponent == 0
        suffix = self._label_suffix.match(text, end)
        # 1.5点 and 1,500点 are points of an index, not times.
        return bool(
            is_year or (suffix and not (suffix[0] in "点點" and (value > 24 or not is_whole)))
        )


def _share_scale(lower: Amount, upper: Amount) -> Amount:
    """Give the lower bound of a range the scale that only the upper bound states."""
    value = lower.value.scaleb(upper.scale_exponent).normalize()
    if lower.scale_exponent or lower.is_percentage or not upper.scale_exponent:
        return lower
    if not lower.digits[0].isdecimal() or value >= upper.value:  # 3000至5万
        return lower
    return replace(lower, value=value, scale_exponent=upper.scale_exponent, is_grouped=True)


@cache
def get_amount_parser(code: str) -> AmountParser:
    """Return the shared instance for a language code."""
    return AmountParser(code)
