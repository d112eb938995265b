"""Converters for argparse's `type` parameter."""

import math
import re
from argparse import ArgumentTypeError
from pathlib import Path

from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.text.language_tags import validate_language_code


def parse_language_code(code: str) -> str:
    """Return `code` if it identifies a language."""
    try:
        validate_language_code(code)
    except InputError as error:
        raise ArgumentTypeError(str(error)) from None
    return code


def parse_encoding(name: str) -> str:
    """Return `name` if Python has a text codec for it."""
    try:
        " ".encode(name)
    except LookupError:
        raise ArgumentTypeError(f"unknown encoding {name!r}") from None
    return name


def parse_finite_number(text: str) -> float:
    """Convert `text` to a float that is neither NaN nor infinite."""
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise ArgumentTypeError(f"{text!r} is not a finite number")


def parse_fraction(text: str) -> float:
    """Convert `text` to a float in [0, 1]."""
    if not 0 <= (number := parse_finite_number(text)) <= 1:
        raise ArgumentTypeError(f"{text!r} is not from 0 to 1")
    return number


def parse_positive_number(text: str) -> float:
    """Convert `text` to a finite float above 0."""
    if (number := parse_finite_number(text)) <= 0:
        raise ArgumentTypeError(f"{text!r} is not a number above 0")
    return number


def parse_positive_integer(text: str) -> int:
    """Convert decimal digits to an int of at least 1."""
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a positive integer")
    return int(text)


def parse_range(text: str) -> tuple[float, float]:
    """Convert `MIN-MAX` to its bounds. An omitted MAX is infinite."""
    if not (match := re.fullmatch(r"(\d*\.?\d+)-(\d*\.?\d+)?", text)):
        raise ArgumentTypeError(f"{text!r} is not MIN-MAX or MIN-")
    minimum, maximum = float(match[1]), float(match[2] or "inf")
    if minimum > maximum:
        raise ArgumentTypeError(f"MIN must not exceed MAX, got {text!r}")
    return minimum, maximum


def parse_named_path(text: str) -> tuple[str, Path]:
    """Split `NAME=FILE`."""
    name, _, path = text.partition("=")
    if not path:
        raise ArgumentTypeError(f"{text!r} is not NAME=FILE")
    return name, Path(path)
