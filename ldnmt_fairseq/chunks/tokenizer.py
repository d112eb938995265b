"""Tokenization that preserves character offsets in the raw text."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import regex

from ldnmt_fairseq.text.languages.base import NUMBER_PATTERN, Language
from ldnmt_fairseq.text.spans import fold_case

# An apostrophe belongs to the elided word before it. A Vietnamese token is a syllable.
_ELISION_PATTERN = r"['’](?:(?=\w)|(?<=(?i:\b[cdjlmnst]|qu).))"
_TOKEN_PATTERN = regex.compile(
    rf"{NUMBER_PATTERN}|\w[\w\xad]*(?:{_ELISION_PATTERN})?|[^\w\s\p{{Cf}}]"
)


class Token(NamedTuple):
    """A word or a punctuation character, with its character offsets in the raw line."""

    text: str
    """Normalized."""
    form: str
    """Normalized and case-folded. Empty for punctuation."""
    start: int
    end: int


def tokenize_line(language: Language, line: str) -> list[Token]:
    """Tokenize the raw `line`. Each token is normalized separately, which preserves the offsets."""
    raw_tokens = ((match[0], match.start()) for match in _TOKEN_PATTERN.finditer(line))
    if not language.has_word_spacing:
        raw_tokens = (word for run in raw_tokens for word in _segment_run(language, *run))
    return [
        Token(*_normalize_token(language, raw_text), start, start + len(raw_text))
        for raw_text, start in raw_tokens
    ]


def extract_word_forms(language: Language, text: str) -> tuple[str, ...]:
    """Return the `Token.form` of each word in `text`."""
    return tuple(token.form for token in tokenize_line(language, text) if token.form)


def _segment_run(language: Language, run: str, start: int) -> Iterator[tuple[str, int]]:
    for word in language.segment(run):
        yield word.text, start
        start += len(word.text)


@lru_cache(maxsize=1 << 17)
def _normalize_token(language: Language, raw_text: str) -> tuple[str, str]:
    text = language.normalize(raw_text) or raw_text
    return text, fold_case(text) if text[0].isalnum() else ""
