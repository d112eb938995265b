"""Lexical units: the elements of a modifier block, each with a coarse part of speech (role)."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ldnmt_fairseq.text.languages.base import Word
from ldnmt_fairseq.text.spans import Span, compute_word_spans, fold_case

# A role is one character, so that a block grammar is a regular expression over a role string.
NOUN, VERB, ADJECTIVE, ADVERB, OTHER = "nvad-"


@dataclass(slots=True)
class LexicalUnit:
    """A word, a substring of a word, or a word with its particle or classifier."""

    text: str
    content_word: str
    """The case-folded `text` without a particle or classifier."""
    pos: str
    """The tagger's part-of-speech tag for `content_word`."""
    role: str
    span: Span
    """Character offsets in the sentence."""
    word_indices: range
    """The segmenter's words that overlap `span`."""

    def split_at(self, offset: int) -> tuple[LexicalUnit, LexicalUnit]:
        """Split `text` at the character `offset`, dropping a space at the boundary."""
        left, right = self.text[:offset], self.text[offset:].lstrip(" ")
        start, end = self.span
        left_span, right_span = Span(start, start + offset), Span(end - len(right), end)
        return (
            replace(self, text=left, content_word=fold_case(left), span=left_span),
            replace(self, text=right, content_word=fold_case(right), span=right_span),
        )

    def merge_adjacent(self, other: LexicalUnit) -> None:
        """Extend this unit over the adjacent `other`, keeping `content_word`, `pos` and `role`."""
        first, last = sorted([self, other], key=lambda unit: unit.span)
        self.text = first.text + " " * (last.span.start - first.span.end) + last.text
        self.span = Span(first.span.start, last.span.end)
        self.word_indices = range(first.word_indices.start, last.word_indices.stop)


def build_word_units(words: Sequence[Word], role_table: Mapping[str, str]) -> Iterator[LexicalUnit]:
    """Yield one unit per word. A tag that is not in `role_table` has the role `OTHER`."""
    for index, (word, span) in enumerate(zip(words, compute_word_spans(words), strict=True)):
        pos = word.pos or ""
        role = role_table.get(pos, OTHER)
        yield LexicalUnit(word.text, fold_case(word.text), pos, role, span, range(index, index + 1))


def build_role_table(tags_by_role: Mapping[str, str]) -> dict[str, str]:
    """Map each tag to its role. The values of `tags_by_role` are space-separated tags."""
    return {tag: role for role, tags in tags_by_role.items() for tag in tags.split()}
