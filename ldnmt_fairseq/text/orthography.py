"""Restoring the spelling conventions of the training targets, which normalization removes."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ldnmt_fairseq.text.languages.base import Language


def apply_conventions(language: Language, names: Iterable[str], text: str) -> str:
    """Apply the entries `names` of `language.conventions` to normalized `text`, in order."""
    for name in names:
        text = language.conventions[name](text)
    return text


def fit_conventions(language: Language, raw_lines: Sequence[str]) -> list[str]:
    """Greedily select the conventions that restore the most characters of `raw_lines`.

    Returns:
        Keys of `language.conventions`, the most effective first.
    """
    raw_character_counts = Counter("".join(raw_lines))
    normalized_text = "\n".join(map(language.normalize, raw_lines))

    def count_missing_characters(names: list[str]) -> int:
        restored_text = apply_conventions(language, names, normalized_text)
        return (raw_character_counts - Counter(restored_text)).total()

    selected_names: list[str] = []
    for name in sorted(language.conventions, key=lambda name: count_missing_characters([name])):
        missing_count = count_missing_characters(selected_names)
        if count_missing_characters([*selected_names, name]) < missing_count:
            selected_names.append(name)
    return selected_names
