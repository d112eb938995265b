"""How often translations contain the hints of their inputs (Table 6 of Yu et al. 2022)."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ldnmt_fairseq.annotators.annotated_source import SourceAnnotation
from ldnmt_fairseq.text.languages.base import Language
from ldnmt_fairseq.text.spans import fold_case
from ldnmt_fairseq.utils.text_io import read_json_lines


@dataclass
class HintCopyCounts:
    word_count: int = 0
    """Target words in all hints."""
    copied_word_count: int = 0
    block_count: int = 0
    """Mirrored hints whose words were all copied."""
    compliant_block_count: int = 0
    """The subset of `block_count` whose words are contiguous and in the order of the hint."""

    @property
    def copied_percentage(self) -> float | None:
        return 100 * self.copied_word_count / self.word_count if self.word_count else None

    @property
    def compliant_percentage(self) -> float | None:
        return 100 * self.compliant_block_count / self.block_count if self.block_count else None


def read_hints(path: Path) -> list[list[SourceAnnotation]]:
    """Read a `.hints` file, which has one list of annotations per source line."""
    return read_json_lines(path, lambda records: list(map(SourceAnnotation.from_dict, records)))


def count_copied_hints(
    language: Language, hints: Sequence[list[SourceAnnotation]], hypotheses: Sequence[str]
) -> HintCopyCounts:
    """Count the target words and blocks of `hints[i]` that occur in `hypotheses[i]`."""
    counts, separator = HintCopyCounts(), " " if language.has_word_spacing else ""
    for line_hints, hypothesis in zip(hints, hypotheses, strict=True):
        text = _normalize_for_search(language, hypothesis) if line_hints else ""
        for hint in line_hints:
            copied = [_normalize_for_search(language, word) in text for word in hint.tgt]
            counts.word_count += len(copied)
            counts.copied_word_count += sum(copied)
            if hint.mirrored and all(copied):
                block_text = _normalize_for_search(language, separator.join(hint.tgt))
                counts.block_count += 1
                counts.compliant_block_count += block_text in text
    return counts


def _normalize_for_search(language: Language, text: str) -> str:
    """Return a form of `text` in which a substring search is independent of word segmentation."""
    text = language.normalize(text)
    if not language.has_word_spacing:
        # The particle 的 between an adjective and its noun does not change their order.
        return fold_case(text).replace("的", "")
    return f" {' '.join(fold_case(word.text) for word in language.segment(text))} "
