"""Recasing of upper-case and title-case text to the forms that the training corpus uses."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import regex

from ldnmt_fairseq.text.names import UNCASED_LETTER, SpellingClassifier

_WORD = regex.compile(r"(?<![\d\pM\p{LC}])\p{LC}[\p{LC}\pM]*+(?!\d)")
_SENTENCE_BOUNDARY = regex.compile(r"[.!?…«“]|\s\"$")
_MAX_ACRONYM_LENGTH = 4
# On French dev text, 85% of the unknown ordinary words and 12% of the unknown names exceed it.
_MIN_ORDINARY_SCORE = 0.2
_MAX_FUNCTION_WORD_LENGTH = 3


class _Token(NamedTuple):
    text: str
    start: int
    is_sentence_initial: bool


@dataclass(frozen=True)
class Truecaser:
    """Restores the normal case of words, and leaves normally cased text unchanged.

    Attributes:
        forms: Maps a lower-case word to its most frequent form inside a sentence. It also has the
            pairs of words whose case differs from that of each word alone, such as `Hải Phòng`.
        normalize: Brings raw text to the spelling of `forms`.
    """

    forms: Mapping[str, str]
    normalize: Callable[[str], str]

    @classmethod
    def fit(cls, lines: Iterable[str], normalize: Callable[[str], str]) -> Truecaser:
        """Count the forms in those of the raw `lines` that are normally cased."""
        words: Counter[str] = Counter()
        initial_words: Counter[str] = Counter()
        bigrams: Counter[str] = Counter()
        for line in (normalize(line) for line in lines if not UNCASED_LETTER.search(line)):
            tokens = list(_tokenize_text(line))
            if _is_heading(line, tokens):
                continue
            for token in tokens:
                (initial_words if token.is_sentence_initial else words)[token.text] += 1
            bigrams.update(
                f"{first.text} {second.text}"
                for first, second in pairwise(tokens)
                if not first.is_sentence_initial and _are_adjacent(first, second)
            )
        forms = _select_usual_forms(initial_words) | _select_usual_forms(words)
        for key, form in _select_usual_forms(bigrams).items():
            is_reliable = form.istitle() or bigrams[form] > 1
            if is_reliable and form != " ".join(forms[word] for word in key.split(" ")):
                forms[key] = form
        return cls(forms, normalize)

    def truecase(self, text: str) -> str:
        """Recase a heading, and long upper-case words in other text. The length is unchanged."""
        if UNCASED_LETTER.search(text):
            return text
        tokens = list(_tokenize_text(text))
        is_heading = _is_heading(text, tokens)
        is_upper_case = text.isupper()
        bigram_forms = self._find_bigram_forms(tokens) if is_heading else {}
        parts, position = [], 0
        for token in tokens:
            word = token.text
            is_emphasized = word.isupper() and (is_upper_case or len(word) > _MAX_ACRONYM_LENGTH)
            if not (is_emphasized or (is_heading and word == word.capitalize())):
                continue
            form = bigram_forms.get(token.start) or self._find_form(word, is_heading)
            recased = _apply_case(word, form, token.is_sentence_initial)
            parts += [text[position : token.start], recased]
            position = token.start + len(word)
        return "".join([*parts, text[position:]])

    def _find_form(self, word: str, is_in_heading: bool) -> str:
        key = self.normalize(word).lower()
        if form := self.forms.get(key):
            return word if form.isupper() else form
        may_be_acronym = word.isupper() and word.isascii() and len(word) <= _MAX_ACRONYM_LENGTH
        if may_be_acronym or not is_in_heading:
            return word
        return key if self._classifier.score_word(key) > _MIN_ORDINARY_SCORE else key.capitalize()

    @cached_property
    def _classifier(self) -> SpellingClassifier:
        return SpellingClassifier(self.forms)

    def _find_bigram_forms(self, tokens: Sequence[_Token]) -> dict[int, str]:
        """Map the offsets of the words of known bigrams to their forms."""
        forms = {}
        for first, second in pairwise(tokens):
            form = self.forms.get(self.normalize(f"{first.text} {second.text}").lower())
            if form and _are_adjacent(first, second):
                forms[first.start], forms[second.start] = form.split(" ")
        return forms


def _tokenize_text(text: str) -> Iterator[_Token]:
    position = 0
    for match in _WORD.finditer(text):
        gap = text[position : match.start()]
        is_initial = not any(map(str.isalnum, gap)) and (
            position == 0 or bool(_SENTENCE_BOUNDARY.search(gap))
        )
        yield _Token(match[0], match.start(), is_initial)
        position = match.end()


def _is_heading(text: str, tokens: Sequence[_Token]) -> bool:
    """Whether `text` is in upper case or title case, and so its capitals are no evidence."""
    later_words = [
        token.text
        for token in tokens
        if not token.is_sentence_initial and text[token.start - 1] not in "'’-"
    ]
    lower_case_lengths = [len(word) for word in later_words if word.islower()]
    capitalized_lengths = [len(word) for word in later_words if not word.islower()]
    if not lower_case_lengths or not capitalized_lengths:
        return bool(capitalized_lengths)
    # Title case may leave the short words in lower case, and then has no final period.
    return (
        max(lower_case_lengths) <= _MAX_FUNCTION_WORD_LENGTH < min(capitalized_lengths)
        and len(lower_case_lengths) < len(capitalized_lengths)
        and not text.rstrip().endswith(".")
    )


def _are_adjacent(first: _Token, second: _Token) -> bool:
    return second.start == first.start + len(first.text) + 1


def _select_usual_forms(counts: Counter[str]) -> dict[str, str]:
    return {form.lower(): form for form, _ in reversed(counts.most_common())}


def _apply_case(word: str, form: str, is_sentence_initial: bool) -> str:
    """Return `word` in the case of `form`. The two may differ in Unicode normalization."""
    if form.islower() and not is_sentence_initial:
        recased = word.lower()
    elif form.islower() or form.istitle():
        recased = word.capitalize()
    else:
        recased = form
    return recased if len(recased) == len(word) else word
