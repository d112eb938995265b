"""The model's input at word level, after all annotators have been applied."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple

import msgspec

from ldnmt_fairseq.text.languages.base import Word


class SourceAnnotation(NamedTuple):
    """A hint: target text that the input provides for some of its source text."""

    src: list[str]
    tgt: list[str]
    mirrored: bool = False
    """Whether `tgt` is a modifier block in the reverse order of `src`."""
    closeness: float | None = None
    """For a retrieved template, the fuzzy match score between `src` and the input."""

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON object of `.hints` files and `--explain`."""
        record = {"src": self.src, "tgt": self.tgt, "mirrored": self.mirrored}
        return record if self.closeness is None else record | {"closeness": self.closeness}

    @classmethod
    def from_dict(cls, record: object) -> SourceAnnotation:
        """Invert `to_dict`. Raise `ValueError` for an invalid key, type or value."""
        return cls(*msgspec.structs.astuple(msgspec.convert(record, _HintRecord)))


class _HintRecord(msgspec.Struct, forbid_unknown_fields=True):
    src: list[str] = msgspec.field(name="src")
    tgt: list[str] = msgspec.field(name="tgt")
    mirrored: bool = msgspec.field(name="mirrored", default=False)
    closeness: Annotated[float, msgspec.Meta(ge=0, le=1)] | None = msgspec.field(
        name="closeness", default=None
    )


@dataclass(frozen=True)
class AnnotatedSource:
    """Source words and inserted words in input order, with their source factors."""

    words: list[Word]
    factors: dict[str, list[str]] = field(default_factory=dict)
    """For each factor name, one value per item of `words`."""
    hints: list[SourceAnnotation] = field(default_factory=list)
    glossary_match_count: int = 0
    boundaries: Mapping[int, int] | None = None
    """Maps each word boundary of the unannotated sentence to its index in `words`.

    A boundary between the source words of one hint is omitted. None is the identity mapping.
    """
