"""The `Word` type, and the base class with the rules for a language that spaces its words."""

import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import ClassVar, NamedTuple

import regex

from ldnmt_fairseq.errors import InputError

# Joiners are significant in emoji and in Arabic and Indic scripts, and are removed elsewhere.
_INVISIBLE_CHARACTER = regex.compile(
    r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
    r"|(?<=^|[\s\p{Latin}\p{Han}\p{Thai}\p{Lao}\p{P}\d])[\u200c\u200d]+"
)
NUMBER_PATTERN = r"\d+(?:[.,:/-]\d+)+"
# For each flag emoji, `\X` rescans all adjacent flags before it, which takes quadratic time.
GRAPHEME = r"\p{Regional_Indicator}{2}(?=\p{Regional_Indicator})|(?=\S)\X"
_TOKEN = regex.compile(rf"{NUMBER_PATTERN}|\w+|{GRAPHEME}")


class Word(NamedTuple):
    """A word of normalized text. A Vietnamese word has spaces between its syllables."""

    text: str
    has_leading_space: bool
    pos: str | None = None
    tags: tuple[str, ...] = ()
    """The user-supplied tag of each source factor."""
    is_target_language: bool = False
    """Whether this is a target-language word that is inserted into the source sequence."""


def join_words(words: Iterable[Word]) -> str:
    """Return the normalized text of `words`. This is the inverse of `Language.segment`."""
    return "".join(" " * word.has_leading_space + word.text for word in words).lstrip(" ")


def extract_lexical_words(words: Iterable[Word]) -> list[str]:
    """Return the lowercase text of each word that is not punctuation."""
    return [word.text.lower() for word in words if word.text[0].isalnum()]


class Language:
    """Normalization, word segmentation and part-of-speech tagging for one language.

    Subclasses override `_normalize_orthography`, `_tokenize_text`, `_tag_parts_of_speech` and
    `_load_dictionary_words`, and import their libraries on first use.
    """

    script: ClassVar[str | None] = None
    """A regular expression for the letters that identify the language, if any do."""
    names: ClassVar[tuple[str, ...]] = ()
    """Names that a table header may use for the language, in addition to those of CLDR."""
    has_word_spacing: ClassVar[bool] = True
    has_sentence_spacing: ClassVar[bool] = True
    bleu_tokenizer: ClassVar[str] = "13a"
    primary_metric: ClassVar[str] = "bleu"
    vocabulary_size: ClassVar[int] = 3000
    conventions: ClassVar[Mapping[str, Callable[[str], str]]] = {}
    """For each spelling convention that `normalize` removes, the function that restores it."""

    def __init__(self, code: str) -> None:
        self.code = code
        self._segment_memoized = lru_cache(maxsize=1 << 16)(self.segment)

    def __reduce__(self) -> tuple[type, tuple[str]]:
        """Pickle only the code, without caches and loaded segmenters."""
        return type(self), (self.code,)

    @cached_property
    def dictionary_words(self) -> frozenset[str]:
        """The word list of a dictionary-based segmenter. Empty for other segmenters."""
        return frozenset(self._load_dictionary_words())

    def normalize(self, text: str) -> str:
        """Return the canonical form of `text`. This function is idempotent."""
        previous_text = None
        # Iterate to a fixed point: removing a character can make two combining marks adjacent.
        while text != previous_text:
            previous_text = text
            text = unicodedata.normalize("NFC", _INVISIBLE_CHARACTER.sub("", text))
            text = self._normalize_orthography(" ".join(text.split()))
        return text

    def segment(self, text: str, *, pos: bool = False) -> list[Word]:
        """Split normalized `text` into words, and tag their parts of speech if `pos` is true."""
        tokens = [token for raw in self._tokenize_text(text) if (token := raw.strip(" "))]
        tags: Sequence[str | None] = (
            self._tag_parts_of_speech(tokens) if pos else [None] * len(tokens)
        )
        words: list[Word] = []
        end = 0
        for token, tag in zip(tokens, tags, strict=True):
            start = text.index(token, end)
            has_leading_space = start > end if words else self.has_sentence_spacing
            end = start + len(token)
            if words and not has_leading_space and unicodedata.category(token[0]).startswith("M"):
                # Dictionary-based segmenters detach the combining marks of unknown words.
                words[-1] = words[-1]._replace(text=words[-1].text + token)
            else:
                words.append(Word(token, has_leading_space, tag))
        return words

    def segment_phrase(self, text: str, has_leading_space: bool | None = None) -> list[Word]:
        """Segment normalized `text` that occurs inside a sentence.

        `has_leading_space` applies to the first word, and defaults to `has_word_spacing`.
        """
        if has_leading_space is None:
            has_leading_space = self.has_word_spacing
        words = self._segment_memoized(text)
        if not words:
            return []
        return [words[0]._replace(has_leading_space=has_leading_space), *words[1:]]

    def _load_dictionary_words(self) -> Iterable[str]:
        return ()

    def _normalize_orthography(self, text: str) -> str:
        """Apply the language's spelling rules to NFC text with single spaces."""
        return text

    def _tokenize_text(self, text: str) -> Iterable[str]:
        """Return consecutive substrings that cover every non-space character of `text`."""
        return _TOKEN.findall(text)

    def _tag_parts_of_speech(self, words: list[str]) -> list[str]:
        """Return the part of speech of each word of a sentence."""
        raise InputError(
            f"there is no part-of-speech tagger for {self.code!r}, only for zh and vi; "
            "supply tags with --tags, or use --system transformer"
        )


class UnspacedLanguage(Language):
    """A language without spaces between words, which is evaluated at the character level."""

    has_word_spacing = False
    bleu_tokenizer = "char"
    primary_metric = "chrf"
