"""The records that pass from protection to restoration."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto


@dataclass(frozen=True)
class ProtectedSpan:
    """Text that the model reads as a surrogate, whose rendering is replaced in the translation.

    Attributes:
        start: Character offset of the span.
        end: Character offset after the span.
        output: The text that the translation must contain. It is never normalized.
        surrogate: The text that the model reads instead of the span.
        pattern: A regular expression for the model's rendering of `surrogate`. Its match must
            cover a number that has the digits of the surrogate's first number. By default, the
            rendering is `surrogate` itself.
        required: Whether `output` is inserted if the translation has no rendering.
        is_positional: Whether the span keeps its order among such spans, as `%s` and `%d` must.
        is_opaque: Whether `surrogate` is arbitrary, and so must not remain in the translation.
    """

    start: int
    end: int
    output: str
    surrogate: str
    pattern: str | None = None
    required: bool = True
    is_positional: bool = False
    is_opaque: bool = False


type SpanFinder = Callable[[str], Iterable[ProtectedSpan]]
"""Finds disjoint spans in a raw line whose other spans are overwritten with `MASK`."""

MASK = "\N{OBJECT REPLACEMENT CHARACTER}"


class SpanKind(Enum):
    """How a detected span is presented to the model."""

    NAME = auto()
    """An address, identifier or placeholder. Its surrogate is an acronym."""
    NUMBER = auto()
    """A numeric placeholder or a time code. Its surrogate is a number."""
    CHARACTER = auto()
    """An escaped character. Its surrogate is that character."""
    UNIT = auto()
    """A currency or degree sign. It joins the adjacent number, or else is a `SYMBOL`."""
    SYMBOL = auto()
    """A symbol or emoji, hidden from the model."""
    SEPARATOR = auto()
    """Encoded white space, such as `&nbsp;` or `<br>`. The model reads a space."""
    TAG = auto()
    """Markup, hidden from the model."""


@dataclass(frozen=True)
class Element:
    """Text that is hidden from the model: a pair of tags, or a single tag or symbol.

    Attributes:
        start: Offset of `opening` in the segment's text.
        end: Offset of `closing` in the segment's text. It equals `start` without a `closing`.
        space_before: Whether white space precedes `opening` in the source.
        space_after: Whether white space follows `opening` in the source.
        children: The elements between `opening` and `closing`, in source order.
    """

    start: int
    end: int
    kind: SpanKind
    opening: str
    closing: str = ""
    space_before: bool = False
    space_after: bool = False
    children: Sequence[Element] = ()


@dataclass(frozen=True)
class Segment:
    """A part of a line that is translated separately, such as a tab-separated cell.

    Attributes:
        text: What the model reads.
        copy: The output if `text` is not translated.
        is_translatable: Whether `text` has a letter outside its spans.
        spans: With the offsets of their surrogates in `text`, in order.
        elements: The outermost elements, in order.
        protected_texts: The detected spans of the segment's cell, as they are written.
        source_offsets: For each space-separated word of `text`, its offset in the raw line.
    """

    text: str
    copy: str
    is_translatable: bool
    spans: Sequence[ProtectedSpan] = ()
    elements: Sequence[Element] = ()
    protected_texts: Sequence[str] = ()
    source_offsets: Sequence[int] = ()


@dataclass(frozen=True)
class ProtectedLine:
    """A raw line, its segments, and the `len(segments) + 1` literals around them."""

    text: str
    literals: Sequence[str]
    segments: Sequence[Segment]

    def join_outputs(self, outputs: Iterable[str]) -> str:
        """Return the output line, given one output for each segment."""
        pairs = zip(outputs, self.literals[1:], strict=True)
        return self.literals[0] + "".join(output + literal for output, literal in pairs)
